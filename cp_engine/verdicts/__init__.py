"""The look-ahead: the best fit at each rank -> its evidence -> a regime and a rank."""
