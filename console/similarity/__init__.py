"""How alike two lessons are: embeddings, verdicts and clusters. Nothing here reaches the store."""
