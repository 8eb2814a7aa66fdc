"""Statistics on genes, gene sets and subnetworks."""
