"""Text to spans: windows, the network, decoding, voting and the model folder. It knows no medicine."""
