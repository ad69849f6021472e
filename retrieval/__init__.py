"""From a query to an answer: scorers, fusion, calibration, explanation and evaluation."""
