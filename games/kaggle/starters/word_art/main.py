"""The artist draws a mark for each letter, and the guesser names a word of that length."""

WORDS = {3: "cat", 4: "tree", 5: "house", 6: "rocket"}


def agent(observation, configuration):
    if observation.role == "artist":
        return "#" * len(observation.target_word)
    return WORDS.get(observation.teammate_art.count("#"), "elephant")
