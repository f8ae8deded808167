"""What the settings are made from: the environment, the data folder, the database and the bucket."""
