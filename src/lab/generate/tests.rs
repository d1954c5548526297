use super::*;

fn generator(spec: &str) -> Result<Generator, (String, String)> {
    Generator::new(&toml::from_str(spec).unwrap())
}

#[test]
fn a_grid_has_the_size_that_its_first_line_gives() {
    let generator = generator(
        r#"input = ["{r} {c}", "{rows}", "end"]
           values.r = { min = 0, max = 4 }
           values.c = { min = 1, max = 5 }
           values.rows = { text = "{row}", count = "r", separator = "\n" }
           values.row = { min = -1, max = 1, decimals = 1, count = "c" }"#,
    );
    for seed in 0..100 {
        let lines = generator.as_ref().unwrap().input(&mut Dice::new(seed)).unwrap().lines();
        let size: Vec<usize> = lines[0].split(' ').map(|n| n.parse().unwrap()).collect();
        assert_eq!(lines.len(), size[0] + 2, "{lines:?}");
        assert!(lines[1..=size[0]].iter().all(|row| row.split(' ').count() == size[1]));
    }
}

#[test]
fn a_list_shrinks_with_its_count() {
    let spec = r#"input = ["{n}", "{xs}"]
                  values = { n = { min = 1, max = 30 }, xs = { min = -99, max = 99, count = "n" } }"#;
    let generator = generator(spec).unwrap();
    let mut input = generator.input(&mut Dice::new(3)).unwrap();
    let mut smallest = Vec::new();
    loop {
        let failed = input.lines()[1].contains('-');
        smallest = if failed { input.lines() } else { smallest };
        if !input.step(failed) {
            break;
        }
    }
    assert_eq!(smallest, ["1", "-1"]);
}

#[test]
fn a_value_that_holds_itself_is_a_mistake() {
    let mistake = generator("input = ['{a}']\nvalues.a = { text = '{a}' }").err().unwrap();
    assert!(mistake.1.contains("holds itself"));
}

#[test]
fn a_menu_choice_brings_its_own_values_and_shrinks_to_the_first() {
    let spec = r#"input = ["{moves}", "0"]
                  values.moves = { choices = [1, "2\n{amount}"], count = 3, separator = "\n" }
                  values.amount.patterns = ['\d\d']"#;
    let generator = generator(spec).unwrap();
    let form = regex_lite::Regex::new("^((1|2 [0-9]{2}) ){3}0$").unwrap();
    for seed in 0..50 {
        let mut input = generator.input(&mut Dice::new(seed)).unwrap();
        assert!(form.is_match(&input.lines().join(" ")), "{:?}", input.lines());
        while input.step(true) {}
        assert_eq!(input.lines(), ["1", "1", "1", "0"]);
    }
}

#[test]
fn a_pattern_that_gives_any_character_is_a_mistake() {
    let of = |pattern| generator(&format!("input = ['{{a}}']\nvalues.a.patterns = ['{pattern}']"));
    for pattern in [".{3}", "[^a]+", r"\S+"] {
        assert!(of(pattern).err().unwrap().1.contains("nobody types"), "{pattern}");
    }
    assert!(of(r"[a-zçğ\d]+\s\\d").is_ok());
}
