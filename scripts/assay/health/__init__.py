"""How the feeds and gold stand: measured by each build, and shown by `status` and `report`."""
