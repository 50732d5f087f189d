from wordcost.corpora.downloads import Dataset

# name -> the dataset, and the names by which a study calls it
DATASETS: dict[str, tuple[Dataset, tuple[str, ...]]] = {}
