use super::*;

fn rows(i: &Input, row: &dyn Fn(usize, usize) -> String) -> String {
    let size = i.n(0) as usize;
    join((1..=size).map(|nth| row(nth, size)), "\n") + "\n"
}

fn stairs(nth: usize, size: usize) -> String {
    " ".repeat(size - nth) + &"#".repeat(nth)
}

#[test]
fn a_drawing_may_stand_anywhere_but_every_row_counts() {
    let lab =
        lab!(numbers(1, 1, 9), "drawing", |i: &Input| format!("Height: ^{}", rows(i, &stairs)));
    lab.right(&|i| {
        format!("##########\n# Stairs #\n##########\nsize> ^{}\nBye!", rows(i, &stairs))
    });
    lab.right(&|i| format!("How high ^{}", rows(i, &stairs)));
    lab.right(&|i| {
        format!(
            "^----------\n{}----------",
            rows(i, &|nth, size| format!("    {}  ", stairs(nth, size)))
        )
    });
    lab.gets("-", &|i| format!("^{}", rows(i, &|nth, _| "#".repeat(nth))));
    lab.gets("-", &|i| format!("^{}", rows(i, &|nth, size| stairs(nth, size).replace('#', "*"))));
    lab.gets("-", &|i| format!("^{}", rows(i, &|nth, size| stairs(nth, size) + "\n")));
    lab.gets("-", &|i| format!("^{}#", rows(i, &stairs)));
    lab.gets("-", &|i| format!("^{}\n{}", rows(i, &stairs), rows(i, &|nth, _| "#".repeat(nth))));
    lab.gets("-", &|i| format!("^{}", rows(i, &|nth, size| stairs(nth - 1, size))));
}

#[test]
fn a_drawing_may_be_of_letters_or_digits_and_have_a_number_beside_it() {
    let board = |nth: usize, size: usize| {
        (0..size).map(|at| pick((at + nth) % 2 == 1, 'X', 'O')).collect::<String>()
    };
    let lab = lab!(numbers(1, 1, 9), "drawing number", |i: &Input| format!(
        "^{}Cells: {}\n",
        rows(i, &board),
        i.n(0).pow(2)
    ));
    lab.right(&|i| format!("^There are {} cells\n{}", i.n(0).pow(2), rows(i, &board)));
    lab.gets("-+", &|i| {
        format!("^{}{}", rows(i, &|nth, size| board(nth + 1, size)), i.n(0).pow(2))
    });
    let pyramid = |nth: usize, size: usize| " ".repeat(size - nth) + &join(1..=nth, " ");
    let lab = lab!(numbers(1, 1, 9), "table", |i: &Input| format!("^{}", rows(i, &pyramid)));
    lab.right(&|i| format!("^{}", rows(i, &|nth, size| pyramid(nth, size).replace(' ', "  "))));
    lab.gets("-", &|i| format!("^{}", rows(i, &|nth, _| pyramid(nth, nth))));
}

#[test]
fn the_bars_of_a_chart_are_its_numbers() {
    let chart = |i: &Input, bar: &dyn Fn(usize, usize) -> String| {
        format!(
            "^^^^^{}\n",
            join(i.all().into_iter().zip(1..).map(|(it, day)| bar(day, it as usize / 2)), "\n")
        )
    };
    let lab = lab!(numbers(5, 2, 30), "list", |i: &Input| chart(i, &|day, length| format!(
        "Day {day}: {}",
        "*".repeat(length)
    )));
    lab.right(&|i| chart(i, &|day, length| format!("{day} | {}", "#".repeat(length))));
    lab.gets("-", &|i| chart(i, &|day, length| format!("Day {day}: {}", "*".repeat(length + 1))));
    lab.right(&|i| chart(i, &|day, length| format!("[{day}] {}", "* ".repeat(length))));
    lab.gets("-", &|i| chart(i, &|day, length| format!("Day {}: {}", day - 1, "*".repeat(length))));
}
