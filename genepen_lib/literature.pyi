from .data.literature.pubmed import PubMed as PubMed
from .studies.literature import Evidence as Evidence
from .studies.literature import literature_evidence as literature_evidence
