use super::*;

fn primes(from: i64, i: &Input) -> impl Iterator<Item = i64> {
    (from..=i.n(0)).filter(|&n| (2..n).all(|by| n % by != 0))
}

#[test]
fn a_list_is_found_in_any_layout_and_has_no_item_too_many() {
    let lab = lab!(numbers(1, 1, 60), "list", |i: &Input| format!(
        "Limit: ^Primes: {}\n",
        join(primes(2, i), " ")
    ));
    for (before, between, after) in [
        ("", "\n", ""),
        ("[", ", ", "]"),
        ("", ",", ","),
        ("Primes:\n- ", "\n- ", ""),
        ("", " | ", "\nDone"),
        ("", " is prime\n", " is prime"),
    ] {
        let list = |from| {
            move |i: &Input| format!("Enter n: ^{before}{}{after}", join(primes(from, i), between))
        };
        lab.right(&list(2));
        lab.gets("-", &list(1));
        lab.gets("-", &list(3));
    }
    lab.right(&|i| {
        format!(
            "^The {} primes from 2 to {}: {}",
            primes(2, i).count(),
            i.n(0),
            join(primes(2, i), " ")
        )
    });
    lab.right(&|i| {
        format!("^{}", join(primes(2, i).zip(1..).map(|(p, nth)| format!("{nth}. {p}")), "\n"))
    });
    lab.right(&|i| {
        format!("^{}", join(primes(2, i).zip(1..).map(|(p, nth)| format!("{nth}\t{p}")), "\n"))
    });
    lab.right(&|i| {
        format!(
            "^{}",
            join(
                primes(2, i)
                    .zip(1..)
                    .map(|(p, nth)| format!("{p}{}", pick(nth % 5 == 0, "\n", " "))),
                ""
            )
        )
    });
    lab.gets("-", &|i| format!("^{} {}", join(primes(2, i), " "), i.n(0)));
    lab.gets("-", &|i| format!("^{}", join(1..=i.n(0), " ")));
    lab.gets("-", &|i| {
        format!("^{}", join(primes(2, i).collect::<Vec<_>>().into_iter().rev(), " "))
    });
}

#[test]
fn a_heading_does_not_stand_in_for_a_missing_item() {
    let down = |from: i64| join((1..=from).rev(), "\n");
    let lab =
        lab!(numbers(1, 1, 20), "list", |i: &Input| format!("From: ^{}\nLift off\n", down(i.n(0))));
    lab.right(&|i| format!("^Counting down from {}:\n{}", i.n(0), down(i.n(0))));
    lab.right(&|i| format!("n: ^{}", down(i.n(0))));
    lab.right(&|i| format!("^{}...", down(i.n(0)).replace('\n', "... ")));
    lab.gets("-", &|i| format!("^Counting down from {}:\n{}", i.n(0), down(i.n(0) - 1)));
    lab.gets("-", &|i| format!("^{}\n0", down(i.n(0))));
}

#[test]
fn the_input_in_another_order_is_a_result_and_its_echo_is_not() {
    let lab = lab!(counted, "list", |i: &Input| format!(
        "^^Before: {:?}\nAfter: {:?}\n",
        i.list(),
        sorted(i.list())
    ));
    lab.right(&|i| format!("^^{}", join(sorted(i.list()), " ")));
    lab.right(&|i| format!("^^{}\n{}", join(i.list(), " "), join(sorted(i.list()), " ")));
    lab.right(&|i| {
        format!("^^Your list\n{}\nIn order\n{}", join(i.list(), "\n"), join(sorted(i.list()), "\n"))
    });
    lab.gets("-", &|i| format!("^^After: {:?}", i.list()));
    lab.gets("-", &|i| format!("^^{}", join(sorted(i.list()).into_iter().rev(), " ")));
    let lab =
        lab!(numbers(3, 1, 30), "list", |i: &Input| format!("^^^{}\n", join(sorted(i.all()), " ")));
    lab.right(&|i| format!("^^^{}", join(sorted(i.all()), " <= ")));
    lab.right(&|i| {
        format!(
            "^^^Smallest {}, middle {}, largest {}",
            sorted(i.all())[0],
            sorted(i.all())[1],
            sorted(i.all())[2]
        )
    });
    lab.gets("-", &|i| format!("^^^{}", join(sorted(i.all()).into_iter().rev(), " ")));
}

#[test]
fn two_lists_and_a_sum_are_three_results() {
    let part = |i: &Input, rest, between| {
        join(i.list().into_iter().filter(|it| it.rem_euclid(2) == rest), between)
    };
    let sum = |i: &Input| i.list().iter().sum::<i64>();
    let lab = lab!(counted, "list list number", |i: &Input| format!(
        "^^Even: {}\nOdd: {}\nSum: {}\n",
        part(i, 0, " "),
        part(i, 1, " "),
        sum(i)
    ));
    lab.right(&|i| {
        format!(
            "^^Total {}\nOdd numbers:\n{}\nEven numbers:\n{}",
            sum(i),
            part(i, 1, "\n"),
            part(i, 0, "\n")
        )
    });
    lab.right(&|i| {
        format!(
            "^^Even numbers\n{}\nOdd numbers\n{}\nTotal {}",
            part(i, 0, " "),
            part(i, 1, " "),
            sum(i)
        )
    });
    lab.gets("--+", &|i| {
        format!("^^Even: {}\nOdd: {}\nSum: {}", part(i, 1, " "), part(i, 0, " "), sum(i))
    });
}

#[test]
fn a_table_is_one_result_and_each_of_its_columns_counts() {
    let table = |row: &dyn Fn(i64) -> String, last: i64| join((1..=last).map(row), "\n");
    let lab = lab!(numbers(1, 2, 9), "table", |i: &Input| format!(
        "^n square cube\n{}\n",
        table(&|n| format!("{n} {} {}", n * n, n * n * n), i.n(0))
    ));
    lab.right(&|i| {
        format!("^{}", table(&|n| format!("| {n} | {} | {} |", n * n, n * n * n), i.n(0)))
    });
    lab.right(&|i| {
        format!(
            "^{}",
            table(&|n| format!("{n} cubed is {}, and squared {}", n * n * n, n * n), i.n(0))
        )
    });
    lab.gets("-", &|i| format!("^{}", table(&|n| format!("{n} {} {}", n * n, 3 * n), i.n(0))));
    lab.gets("-", &|i| {
        format!("^{}", table(&|n| format!("{n} {} {}", n * n, n * n * n), i.n(0) - 1))
    });
    lab.gets("-", &|i| {
        format!("^n square cube\n{}", table(&|n| format!("{n} {} {}", n * n * n, n * n), i.n(0)))
    });
    lab.gets("-", &|i| {
        format!("^{}", table(&|n| format!("{n} {} {}", n * n, n * n * n), i.n(0) + 1))
    });
    lab.right(&|i| {
        format!("^0 0 0\n{}", table(&|n| format!("{n} {} {}", n * n, n * n * n), i.n(0)))
    });
    let lab = lab!(numbers(1, 2, 20), "list", |i: &Input| format!(
        "^{}\n",
        table(&|n| format!("{} x {n} = {}", i.n(0), i.n(0) * n), 10)
    ));
    lab.right(&|i| {
        format!(
            "^Table of {}\n{}",
            i.n(0),
            table(&|n| format!("{n}*{}={}", i.n(0), i.n(0) * n), 10)
        )
    });
    lab.right(&|i| {
        format!("^{}", table(&|n| format!("{n} times {} is {}", i.n(0), i.n(0) * n), 10))
    });
    lab.gets("-", &|i| format!("^{}", table(&|n| format!("{n} x {} = {}", i.n(0), i.n(0) * n), 9)));
    lab.gets("-", &|i| {
        format!("^{}", table(&|n| format!("{n} x {} = {}", i.n(0), i.n(0) * n), 12))
    });
}

#[test]
fn the_rows_of_a_grid_are_part_of_it() {
    let grid = |i: &Input, width: &dyn Fn(i64) -> i64, [between, rows]: [&str; 2]| {
        format!(
            "^{}\n",
            join((1..=i.n(0)).map(|row| join((1..=width(row)).map(|it| it * row), between)), rows)
        )
    };
    let lab = lab!(numbers(1, 1, 9), "table", |i: &Input| grid(i, &|row| row, [" ", "\n"]));
    lab.right(&|i| grid(i, &|row| row, ["\t", "\n\n"]));
    lab.gets("-", &|i| grid(i, &|row| row, [" ", " "]));
    lab.gets("-", &|i| grid(i, &|row| row, ["\n", "\n"]));
    lab.gets("-", &|i| grid(i, &|_| i.n(0), [" ", "\n"]));
    let matrix = |i: &Input, order: [usize; 4]| order.map(|at| i.n(at) * 2);
    let lab = lab!(numbers(4, 0, 30), "table", |i: &Input| {
        let [a, b, c, d] = matrix(i, [0, 1, 2, 3]);
        format!("^^^^{a} {b}\n{c} {d}\n")
    });
    lab.right(&|i| format!("^^^^{:?}", matrix(i, [0, 1, 2, 3]).chunks(2).collect::<Vec<_>>()));
    lab.gets("-", &|i| format!("^^^^{:?}", matrix(i, [0, 2, 1, 3]).chunks(2).collect::<Vec<_>>()));
}

#[test]
fn with_no_input_all_that_is_printed_is_the_result() {
    let none = |_: &mut Dice| Vec::new();
    let miles = |rate: f64, row: &dyn Fn(i32, f64) -> String| {
        join((1..=10).map(|it| row(it, f64::from(it) * rate)), "\n")
    };
    let lab = lab!(none, "list", |_: &Input| format!(
        "Miles Km\n-----\n{}\n",
        miles(1.609, &|m, km| format!("{m}\t{km}"))
    ));
    lab.right(&|_| miles(1.609, &|m, km| format!("{m} miles = {km:.3} km")));
    lab.gets("-", &|_| miles(1.069, &|m, km| format!("{m} {km}")));
    let lab = lab!(none, "text", |_: &Input| "Hello, class\n".repeat(3));
    lab.right(&|_| "hello class!\n".repeat(3));
    lab.gets("-", &|_| "Hello, class\n".repeat(4));
    lab.gets("-", &|_| "Hello, class\n".repeat(2));
    lab.gets("-", &|_| "Goodbye, class\n".repeat(3));
}

#[test]
fn the_start_of_a_row_tells_two_lists_and_their_sums_apart() {
    let both = |i: &Input, row: &dyn Fn(&str, String, usize, i64) -> String| {
        let of = |(name, rest): (&str, i64)| {
            let own: Vec<i64> =
                i.list().into_iter().filter(|it| it.rem_euclid(2) == rest).collect();
            row(name, join(&own, " "), own.len(), own.iter().sum())
        };
        format!("^^{}\n", join([("Even", 0), ("Odd", 1)].map(of), "\n"))
    };
    let lab = lab!(counted, "list number list number", |i: &Input| both(
        i,
        &|name, items, _, sum| format!("{name}: {items}\nSum of {name}: {sum}")
    ));
    lab.right(&|i| both(i, &|name, items, _, sum| format!("{name}: [{items}] sum = {sum}")));
    lab.right(&|i| {
        both(i, &|name, items, count, sum| {
            format!("{name} total: {sum}\n{name} list ({count} numbers): {items}")
        })
    });
}

#[test]
fn rows_that_are_numbered_from_another_start_go_to_a_person() {
    let years = |i: &Input, first: i64| {
        format!(
            "^{}\n",
            join((1..=5).map(|it| format!("Year {}: {}", it - 1 + first, i.n(0) << it)), "\n")
        )
    };
    let lab = lab!(numbers(1, 10, 99), "list", |i: &Input| years(i, 1));
    lab.gets("?", &|i| years(i, 0));
}
