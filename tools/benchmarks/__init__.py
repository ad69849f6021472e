"""The measurements behind docs/benchmarks.md. Run each as `python -m tools.benchmarks.NAME`."""
