"""Text to entities, on NumPy and ONNX Runtime. Nothing here imports torch."""
