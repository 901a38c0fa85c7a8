"""One patient's risk and its explanation, clinical scores and the ward list."""
