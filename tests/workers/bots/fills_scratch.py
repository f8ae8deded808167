import os

from turns import idle, log

megabytes = 0
try:
    for folder in [".", "/tmp", "/dev/shm"] * 10:
        with open(os.path.join(folder, f"filler{megabytes}"), "wb") as file:
            file.write(bytes(2**20))
        megabytes += 1
except OSError:
    pass
log(megabytes)
idle()
