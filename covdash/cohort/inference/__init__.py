"""What covdash infers about an unfamiliar file: leakage, missing codes, ranges, categories and linkage."""
