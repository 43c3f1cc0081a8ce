"""The Swampwatch explorer."""
