"""Plays the open column that is nearest to the middle. The board is listed row by row, from the top."""


def agent(observation, configuration):
    open_columns = [column for column in range(configuration.columns) if observation.board[column] == 0]
    return min(open_columns, key=lambda column: abs(column - configuration.columns // 2))
