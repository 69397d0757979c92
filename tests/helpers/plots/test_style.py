import helpers


def test_numbered_features_have_the_palette_in_order():
    assert [helpers.feature_color(f"x{k}") for k in range(1, 7)] == helpers.PALETTE


def test_no_colour_suggests_a_grouping_of_other_features():
    (color,) = {helpers.feature_color(name) for name in ["bmi", "hdl", "age", "s5", "x7", 0]}
    assert color not in helpers.PALETTE
