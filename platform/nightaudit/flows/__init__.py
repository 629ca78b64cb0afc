"""Work that joins systems which know nothing of each other."""
