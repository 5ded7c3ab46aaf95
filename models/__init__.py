"""The networks, the measures, the analyses and the pipeline from a data set to a run. No Dash."""
