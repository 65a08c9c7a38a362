"""A seeded generator of the sample shop's deliveries, at any size."""
