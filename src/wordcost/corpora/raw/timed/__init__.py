"""Programs that time each word or phrase: self-paced reading, Maze and mouse tracking."""
