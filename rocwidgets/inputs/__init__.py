"""Read and check what users pass in: arrays, frames, lazy frames, estimators and files."""
