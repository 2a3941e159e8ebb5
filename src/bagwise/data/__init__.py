"""Tables, and where they come from: files, the catalog, generators and splits."""
