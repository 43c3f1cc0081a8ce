"""The pages as a Panel component, for notebooks and for other people's apps."""
