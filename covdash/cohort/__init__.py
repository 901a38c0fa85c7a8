"""Reading files, column roles, data checks and the descriptive table."""
