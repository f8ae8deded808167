from django.templatetags.static import static

from dashboard import assets


def test_a_change_to_an_imported_file_moves_its_whole_folder_and_no_other(settings, tmp_path):
    for name in ("one/main.js", "one/parts/imported.js", "two/other.js"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("first")
    settings.STATICFILES_DIRS = [tmp_path]
    main, other = static("one/main.js"), static("two/other.js")

    (tmp_path / "one/parts/imported.js").write_text("second")
    assets._folder_digest.cache_clear()

    assert static("one/main.js") != main
    assert static("two/other.js") == other
    assert assets.split_address(main)[1] == "one/main.js"
