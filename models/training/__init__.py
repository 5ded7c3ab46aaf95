"""From a version of a data set to a run: the registry, the settings, the artifacts and the pipeline."""
