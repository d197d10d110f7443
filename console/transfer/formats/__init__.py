"""The file formats that `import` reads and `export` writes."""
