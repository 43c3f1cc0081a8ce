"""The live side: connections, and what a server process does as it starts and ends."""
