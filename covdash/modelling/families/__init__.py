"""One module for each family, which defines FAMILY. Heavy libraries are imported only to fit."""
