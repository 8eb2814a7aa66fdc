from .data.simulate.annotations import simulate_gene_sets as simulate_gene_sets
from .data.simulate.annotations import simulate_literature_counts as simulate_literature_counts
from .data.simulate.studies import simulate_study as simulate_study
from .studies.simulation_grid import gains_over_t_test as gains_over_t_test
from .studies.simulation_grid import run_simulation_grid as run_simulation_grid
from .studies.simulation_grid import summarize_runs as summarize_runs
