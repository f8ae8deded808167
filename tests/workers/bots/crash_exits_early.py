from turns import turns

for turn in turns():
    if turn == 2:
        break
