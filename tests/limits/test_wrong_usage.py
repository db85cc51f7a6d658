import pytest


@pytest.mark.parametrize(
    ("variable", "name", "cause"),
    [
        ("EKWSCRAPER_HOME", "file", "is a file"),
        ("EKWSCRAPER_HOME", "file/inside", "is a file"),
        ("EKWSCRAPER_CONFIG", "misspelt", "does not exist"),
    ],
)
def test_a_variable_that_names_no_folder_is_wrong_usage(product, tmp_path, variable, name, cause):
    (tmp_path / "file").touch()
    product.env[variable] = str(tmp_path / name)
    done = product.run("export", "shop")
    assert done.code == 2 and variable in done.text and cause in done.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "shop", ""], "Argument 3 is empty"),
        (["show", "shop", "\udcff"], "not valid text"),
        (["crawl", "shop", "-L", "loud"], "-L takes"),
    ],
)
def test_an_absurd_argument_is_wrong_usage(product, arguments, cause):
    done = product.run(*arguments)
    assert done.code == 2 and cause in done.text
