import os
import py_compile

from games.runtimes.conda import match_bytecode


def test_a_module_gets_the_time_of_its_bytecode_unless_installing_changed_it(tmp_path):
    library = tmp_path / "lib/python3.11"
    library.mkdir(parents=True)
    same, changed = library / "same.py", library / "changed.py"
    for source in (same, changed):
        source.write_text("PREFIX = 'placeholder'\n")
        os.utime(source, (1000, 1000))
        bytecode = library / "__pycache__" / f"{source.stem}.cpython-311.pyc"
        py_compile.compile(source, bytecode, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    changed.write_text("PREFIX = '/opt'\n")
    for source in (same, changed):
        os.utime(source, (1001, 1001))

    match_bytecode(tmp_path)

    assert (same.stat().st_mtime, changed.stat().st_mtime) == (1000, 1001)
