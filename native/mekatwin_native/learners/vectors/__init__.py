"""What SMO and SGD share: rows as vectors of scaled numbers, and their dot products."""
