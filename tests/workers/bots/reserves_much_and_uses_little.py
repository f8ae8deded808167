import mmap

from turns import idle

held = mmap.mmap(-1, 2**30, flags=mmap.MAP_PRIVATE)
idle()
