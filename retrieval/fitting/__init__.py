"""What is learned from a sample of the known text: the model, the cohort and the calibration."""
