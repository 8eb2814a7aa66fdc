"""Generated Affymetrix arrays, and writers for each format of CEL and CDF file."""

import struct
from dataclasses import dataclass

import numpy as np


@dataclass
class Chip:
    """Probe sets of these ``sizes``. Each perfect match has its mismatch in the row below."""

    name: str = "Toy-1"
    side: int = 60
    sizes: tuple[int, ...] = (11, 8, 16, 1, 2, 11) * 25

    def __post_init__(self):
        rng = np.random.default_rng(self.side)
        pairs = rng.permutation(self.side**2 // 2)[: sum(self.sizes)]
        self.x, self.y = pairs % self.side, pairs // self.side * 2
        self.names = [f"{1000 + 7 * at}_at" for at in range(len(self.sizes))]
        self.levels = rng.normal(6, 2.2, len(self.sizes))
        self.affinities = rng.normal(0, 0.8, len(pairs))

    def scan(self, seed, shifted=0):
        """Intensities to one decimal, so with ties. The first ``shifted`` sets are raised."""
        rng, n_sets = np.random.default_rng(seed), len(self.sizes)
        levels = self.levels + rng.normal(0, 0.3, n_sets) + 3 * (np.arange(n_sets) < shifted)
        logs = levels.repeat(self.sizes) + self.affinities + rng.normal(0, 0.2, len(self.x))
        cells = rng.normal(80, 9, self.side**2)
        cells[self.y * self.side + self.x] += 2**logs
        return (cells * rng.uniform(0.7, 1.5)).clip(1, 65_000).round(1)

    def _header(self):
        corners = "".join(f"GridCorner{it}=1 1\n" for it in ("UL", "UR", "LR", "LL"))
        return (
            f"Cols={self.side}\nRows={self.side}\nTotalX={self.side}\nTotalY={self.side}\n"
            f"OffsetX=0\nOffsetY=0\n{corners}Axis-invertX=0\nAxisInvertY=0\nswapXY=0\n"
            f"DatHeader=[0..65534]  scan:CLS=9 RWS=9 \x14  \x14 {self.name}.1sq \x14  \x14 6\n"
            "Algorithm=Percentile\nAlgorithmParameters=Percentile:75\n"
        )

    def text_cel(self, values):
        cells = "".join(
            f"{at % self.side:3}\t{at // self.side:3}\t{value:.1f}\t9.0\t 16\n"
            for at, value in enumerate(values)
        )
        marked = "".join(
            f"\n[{it}]\nNumberCells=0\nCellHeader=X\tY\n" for it in ("MASKS", "OUTLIERS")
        )
        text = (
            f"[CEL]\nVersion=3\n\n[HEADER]\n{self._header()}\n[INTENSITY]\n"
            f"NumberCells={len(values)}\nCellHeader=X\tY\tMEAN\tSTDV\tNPIXELS\n{cells}{marked}"
        )
        return text.replace("\n", "\r\n").encode()

    def binary_cel(self, values):
        cells = np.ones(len(values), "<f4,<f4,<i2")
        cells["f0"] = values
        texts = self._header().encode(), b"Percentile", b"Percentile:75"
        head = struct.pack("<5i", 64, 4, self.side, self.side, len(values))
        head += b"".join(struct.pack("<i", len(it)) + it for it in texts)
        return head + struct.pack("<4i", 2, 0, 0, 0) + cells.tobytes()

    def calvin_cel(self, values):
        def sized(content, width=1):
            return struct.pack(">i", len(content) // width) + content

        def wide(text):
            return sized(text.encode("utf-16-be"), 2)

        side = struct.pack(">i12x", self.side), "text/x-calvin-integer-32"
        chip = self.name.ljust(50, "\0").encode("utf-16-be"), "text/plain"
        head = sized(b"affymetrix-calvin-intensity") + sized(b"1") + wide("") + wide("en-US")
        head += struct.pack(">i", 3)
        for key, (value, kind) in {"array-type": chip, "cel-rows": side, "cel-cols": side}.items():
            head += wide(f"affymetrix-{key}") + sized(value) + wide(kind)
        head += struct.pack(">i", 0)
        group = 10 + len(head)
        data_set = group + 12 + len(wide("Default Group"))
        about = wide("Intensity") + struct.pack(">2i", 0, 1) + wide("Intensity")
        about += struct.pack(">biI", 6, 4, len(values))
        first = data_set + 8 + len(about)
        return b"".join(
            [
                struct.pack(">BBiI", 59, 1, 1, group) + head,
                struct.pack(">IIi", 0, data_set, 1) + wide("Default Group"),
                struct.pack(">II", first, first + 4 * len(values)) + about,
                values.astype(">f4").tobytes(),
            ]
        )

    def _sets(self):
        """Each set's name, and its cells as atom, x, y, and the probe's and target's base."""
        ends = np.cumsum(self.sizes)
        for name, size, end in zip(self.names, self.sizes, ends, strict=True):
            pairs = zip(self.x[end - size : end], self.y[end - size : end], strict=True)
            cells = [
                (atom, x, y + below, ("ATCG" if below else "TAGC")[atom % 4], "ATCG"[atom % 4])
                for atom, (x, y) in enumerate(pairs)
                for below in (1, 0)
            ]
            yield name, cells

    def text_cdf(self):
        lines = [
            f"[CDF]\nVersion=GC3.0\n\n[Chip]\nName={self.name}\nRows={self.side}\nCols={self.side}",
            f"NumberOfUnits={len(self.sizes)}\nMaxUnit={len(self.sizes)}\nNumQCUnits=0",
            "ChipReference=",
        ]
        heading = "X Y PROBE FEAT QUAL EXPOS POS CBASE PBASE TBASE ATOM INDEX CODONIND CODON"
        for unit, (name, cells) in enumerate(self._sets(), start=1):
            counts = f"NumAtoms={len(cells) // 2}\nNumCells={len(cells)}"
            lines += [
                f"\n[Unit{unit}]\nName=NONE\nDirection=1\n{counts}\nUnitNumber={unit}\nUnitType=3",
                f"NumberBlocks=1\n\n[Unit{unit}_Block1]\nName={name}\nBlockNumber=1\n{counts}",
                f"StartPosition=0\nStopPosition={len(cells) // 2 - 1}",
                "CellHeader=" + f"{heading} REGIONTYPE REGION".replace(" ", "\t"),
            ]
            lines += [
                f"Cell{at}={x}\t{y}\tN\tcontrol\t{name}\t{atom}\t13\t{target}\t{probe}\t{target}"
                f"\t{atom}\t{y * self.side + x}\t-1\t-1\t99\t"
                for at, (atom, x, y, probe, target) in enumerate(cells, start=1)
            ]
        return ("\n".join(lines) + "\n").encode()

    def binary_cdf(self):
        units = []
        for unit, (name, cells) in enumerate(self._sets()):
            atoms = len(cells) // 2
            parts = [
                struct.pack("<HB4iB", 1, 1, atoms, 1, len(cells), unit, 2),
                struct.pack("<2i2B2i64s", atoms, len(cells), 2, 1, 0, 0, name.encode()),
            ]
            parts += [
                struct.pack("<i2Hi2s", atom, x, y, atom, (probe + target).encode())
                for atom, x, y, probe, target in cells
            ]
            units.append(b"".join(parts))
        head = struct.pack("<2i2H3i", 67, 1, self.side, self.side, len(units), 0, 0)
        head += b"".join(struct.pack("64s", it.encode()) for it in self.names)
        places = len(head) + 4 * len(units) + np.cumsum([0, *map(len, units[:-1])])
        return head + places.astype("<i4").tobytes() + b"".join(units)
