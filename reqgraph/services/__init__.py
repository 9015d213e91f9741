"""One sub-package a job: a read-only graph in, a Batch out."""
