use super::*;

fn rectangle() -> Lab {
    lab!(numbers(2, 1, 40), "number number", |i: &Input| {
        format!(
            "Width: ^Height: ^Area: {}\nPerimeter: {}\n",
            i.n(0) * i.n(1),
            2 * (i.n(0) + i.n(1))
        )
    })
}

fn sizes(i: &Input) -> (i64, i64, i64, i64) {
    (i.n(0), i.n(1), i.n(0) * i.n(1), 2 * (i.n(0) + i.n(1)))
}

#[test]
fn numbers_are_found_in_any_wording_order_and_layout() {
    let lab = rectangle();
    let right = |text: &dyn Fn((i64, i64, i64, i64)) -> String| lab.right(&|i| text(sizes(i)));
    right(&|(_, _, a, p)| format!("^^{a} {p}"));
    right(&|(_, _, a, p)| format!("^^{a}\n{p}\n"));
    right(&|(w, h, a, p)| {
        format!("^^A {w} by {h} rectangle has a perimeter of {p} cm and an area of {a} cm2.")
    });
    right(&|(w, h, a, p)| {
        format!("w? ^h? ^Area = {w} * {h} = {a}\nPerimeter = 2 * ({w} + {h}) = {p}")
    });
    right(&|(w, h, a, p)| format!("^^Width\tHeight\tArea\tPerimeter\n{w}\t{h}\t{a}.00\t{p}.00"));
    right(&|(w, h, a, p)| format!("^^Perimeter\tArea\tWidth\tHeight\n{p}\t{a}\t{w}\t{h}"));
    right(&|(_, _, a, p)| format!("^^Perimeter:\n{p}\nArea:\n{a}\nBye"));
    right(&|(_, _, a, p)| format!("^^P={p}, A={a}"));
    right(&|(_, _, a, p)| format!("^^{p} is the perimeter\n{a} is the area"));
    right(&|(w, h, a, p)| {
        format!(
            "Enter the sides: ^^Surface {a}, border {p}, diagonal {}",
            ((w * w + h * h) as f64).sqrt()
        )
    });
}

#[test]
fn a_number_under_the_wrong_label_or_among_others_fails() {
    let lab = rectangle();
    let gets =
        |marks, text: &dyn Fn((i64, i64, i64, i64)) -> String| lab.gets(marks, &|i| text(sizes(i)));
    assert!(
        gets("--", &|(_, _, a, p)| format!("^^Area: {p}\nPerimeter: {a}"))
            .contains("is the area, not the perimeter")
    );
    gets("--", &|(_, _, a, p)| format!("^^Perimeter: {a}\nArea: {p}"));
    gets("--", &|(_, _, a, p)| format!("^^{a} is the perimeter, {p} is the area"));
    gets("--", &|(_, _, a, p)| format!("^^Perimeter\tArea\n{a}\t{p}"));
    gets("+-", &|(w, h, a, _)| format!("^^{a} {}", w + h));
    gets("+-", &|(w, h, a, _)| format!("^^Sides {w} and {h}. Area: {a}"));
    gets("-+", &|(w, h, a, p)| {
        format!(
            "^^Area: {a}\nPerimeter: {p}\n{}",
            pick(w > 30, format!("The area is {}", w + h + 99), "".into())
        )
    });
    gets("--", &|_| format!("^^{}", join(1..=1600, " ")));
    gets("--", &|_| format!("^^{}", join((1..=1600).map(|it| format!("Area: {it}")), "\n")));
    gets("--", &|_| "^^".into());
}

#[test]
fn labels_that_cannot_be_read_go_to_a_person() {
    let lab = rectangle();
    lab.gets("??", &|i| format!("En: ^Boy: ^Alan: {}\nÇevre: {}", sizes(i).2, sizes(i).3));
    lab.gets("??", &|i| format!("^^{} {}", sizes(i).3, sizes(i).2));
}

#[test]
fn an_answer_that_is_one_of_the_inputs_is_not_found_in_an_echo() {
    let most = |i: &Input| i.all().into_iter().max().unwrap();
    let lab =
        lab!(numbers(3, 1, 12), "number", |i: &Input| format!("^^^The largest is {}\n", most(i)));
    lab.right(&|i| {
        format!("^^^Of {}, {} and {}, the biggest is {}.", i.n(0), i.n(1), i.n(2), most(i))
    });
    lab.right(&|i| format!("^^^{} -> {}", join(i.all(), " "), most(i)));
    lab.right(&|i| {
        format!("^^^The {} number, {}, wins", pick(most(i) == i.n(0), "first", "other"), most(i))
    });
    lab.gets("-", &|i| format!("^^^You typed {}", join(i.all(), " ")));
    lab.gets("-", &|i| format!("^^^Sorted: {}", join(sorted(i.all()), " ")));
    lab.gets("-", &|i| {
        format!(
            "^^^{}",
            join((1..=3).map(|n| format!("Largest: {}", i.all()[..n].iter().max().unwrap())), "\n")
        )
    });
    let says = |number: i64| format!("Of {number} and the rest, {number} is the largest\n");
    let also = |i: &Input| pick(i.n(0) == 1, says(i.n(2)), String::new());
    lab.gets("-", &|i| format!("^^^{}{}", says(most(i)), also(i)));
    lab.gets("-", &|i| format!("^^^{}{}", also(i), says(most(i))));
    lab.gets("-", &|i| format!("^^^{}{}", says(most(i)), says(i.n(2))));
    let step = |i: &Input, n: usize| format!("After {n}: {}", i.all()[..n].iter().max().unwrap());
    lab.right(&|i| format!("^^^{}", join((1..=3).map(|n| step(i, n)), "\n")));
    let different = |i: &Input| i.all().into_iter().collect::<std::collections::HashSet<_>>().len();
    lab.right(&|i| format!("^^^The largest of your {} numbers is {}", different(i), most(i)));
    let is_tied = |i: &Input| i.all().iter().filter(|&&it| it == most(i)).count() > 1;
    lab.gets("-", &|i| {
        format!(
            "^^^Of {} the largest is {}",
            join(i.all(), ", "),
            pick(is_tied(i), i.n(2), most(i))
        )
    });
}

#[test]
fn a_decimal_is_right_to_the_references_decimals() {
    let rounded =
        lab!(numbers(1, 1, 999), "number", |i: &Input| format!("^Share: {:.2}\n", i.x(0) / 7.0));
    rounded.right(&|i| format!("^{}", i.x(0) / 7.0));
    rounded.right(&|i| format!("^${:.3} each", i.x(0) / 7.0));
    rounded.gets("-", &|i| format!("^{:.1}", i.x(0) / 7.0));
    rounded.gets("-", &|i| format!("^{:.2}", (i.x(0) / 0.07).floor() / 100.0));
    let unrounded = lab!(numbers(1, 1, 99), "number", |i: &Input| format!(
        "^Area {}\n",
        i.x(0).powi(2) * 355.0 / 113.0
    ));
    unrounded.right(&|i| format!("^{:.2}", i.x(0).powi(2) * std::f64::consts::PI));
    unrounded.right(&|i| format!("^{}", (i.x(0).powi(2) * std::f64::consts::PI) as f32));
    unrounded.gets("-", &|i| format!("^{:.1}", i.x(0).powi(2) * std::f64::consts::PI));
    unrounded.gets("-", &|i| format!("^{}", i.x(0).powi(2) * 22.0 / 7.0));
    let whole = lab!(numbers(1, 1, 999), "number", |i: &Input| format!("^Pairs: {}\n", i.n(0) / 2));
    whole.gets("-", &|i| format!("^{}", i.x(0) / 2.0));
}

#[test]
fn a_half_that_is_rounded_the_other_way_goes_to_a_person() {
    let share = |i: &Input| i.x(0) / i.x(1);
    let lab = lab!(numbers(2, 1, 16), "number", |i: &Input| format!("^^{:.2}\n", share(i)));
    lab.gets("?", &|i| format!("^^{:.2}", (share(i) * 100.0).round() / 100.0));
}

#[test]
fn a_unit_after_its_number_is_its_label() {
    let parts = |i: &Input| (i.n(0) / 3600, i.n(0) / 60 % 60, i.n(0) % 60);
    let lab = lab!(numbers(1, 0, 86_399), "number number number", |i: &Input| {
        format!("Seconds: ^{} hours {} minutes {} seconds\n", parts(i).0, parts(i).1, parts(i).2)
    });
    lab.right(&|i| {
        format!("^{} seconds is {}:{:02}:{:02}", i.n(0), parts(i).0, parts(i).1, parts(i).2)
    });
    lab.right(&|i| {
        format!("^Hours: {} Minutes: {} Seconds: {}", parts(i).0, parts(i).1, parts(i).2)
    });
    lab.right(&|i| format!("^{}h {}m {}s", parts(i).0, parts(i).1, parts(i).2));
    lab.right(&|i| {
        format!(
            "^{} hour{}, {} min and {} sec",
            parts(i).0,
            pick(parts(i).0 == 1, "", "s"),
            parts(i).1,
            parts(i).2
        )
    });
    lab.gets("+--", &|i| {
        format!("^{} hours {} minutes {} seconds", parts(i).0, parts(i).2, parts(i).1)
    });
    lab.gets("+-+", &|i| {
        format!("^{} hours {} minutes {} seconds", parts(i).0, i.n(0) / 60, parts(i).2)
    });
    let clock = lab!(numbers(1, 0, 1439), "number number", |i: &Input| format!(
        "^{}:{:02}\n",
        i.n(0) / 60,
        i.n(0) % 60
    ));
    clock.right(&|i| format!("^{} hours and {} minutes", i.n(0) / 60, i.n(0) % 60));
    clock.gets("+-", &|i| format!("^{}:{}", i.n(0) / 60, i.n(0) % 60));
}

#[test]
fn a_result_may_be_printed_in_only_some_runs() {
    let roots = |i: &Input| {
        (i.n(0) * i.n(0) - 4 * i.n(1), |d: i64, b: f64, sign: f64| {
            (-b + sign * (d as f64).sqrt()) / 2.0
        })
    };
    let solve = |i: &Input, [two, and, one, none]: [&str; 4]| match roots(i) {
        (d @ 1.., root) => {
            format!("^^{two}{:.2}{and}{:.2}\n", root(d, i.x(0), 1.0), root(d, i.x(0), -1.0))
        }
        (0, root) => format!("^^{one}{:.2}\n", root(0, i.x(0), 1.0)),
        _ => format!("^^{none}\n"),
    };
    let lab = lab!(numbers(2, -4, 4), "number number verdict", |i: &Input| solve(
        i,
        ["Two roots: ", " and ", "One root: ", "No real roots"]
    ));
    lab.right(&|i| solve(i, ["x1 = ", "\nx2 = ", "x = ", "There is no solution"]));
    lab.right(&|i| {
        solve(
            i,
            [
                "The roots are real and different: ",
                ", ",
                "The roots are real and equal: ",
                "The roots are complex",
            ],
        )
    });
    lab.gets("++-", &|i| solve(i, ["x1 = ", "\nx2 = ", "x = ", ""]));
    let gain = |i: &Input, [up, down]: [&str; 2]| {
        format!("^^{} {}\n", pick(i.n(1) >= i.n(0), up, down), (i.n(1) - i.n(0)).abs())
    };
    let lab = lab!(numbers(2, 1, 99), "number verdict", |i: &Input| gain(i, ["Profit:", "Loss:"]));
    lab.right(&|i| gain(i, ["You gained money.\nAmount", "You lost money.\nAmount"]));
    lab.gets("+-", &|i| gain(i, ["Loss:", "Profit:"]));
    lab.gets("+-", &|i| gain(i, ["Profit:", "Profit:"]));
}

#[test]
fn nothing_may_be_said_in_words_and_a_code_is_put_to_a_person() {
    let fee = |i: &Input| (i.n(0) - 30).max(0) * 2;
    let lab = lab!(numbers(1, 0, 99), "number", |i: &Input| format!("^Fine: {}\n", fee(i)));
    lab.right(&|i| pick(fee(i) == 0, "^There is no fine".into(), format!("^Pay {}", fee(i))));
    lab.gets("-", &|i| pick(fee(i) == 0, "^Pay".into(), format!("^Pay {}", fee(i))));
    let lab = lab!(numbers(2, 1, 99), "number", |i: &Input| format!(
        "^^Player {} wins\n",
        pick(i.n(0) > i.n(1), 1, 2)
    ));
    lab.right(&|i| format!("^^The {} player wins", pick(i.n(0) > i.n(1), "first", "second")));
    lab.gets("?", &|i| format!("^^{} wins", pick(i.n(0) > i.n(1), "Left", "Right")));
    let [winner, loser] =
        [(1, 2), (2, 1)].map(|(a, b)| move |i: &Input| pick(i.n(0) > i.n(1), a, b));
    lab.right(&|i| format!("^^Player {} wins, player {} loses", winner(i), loser(i)));
    lab.gets("?", &|i| format!("^^Player {} loses", loser(i)));
    lab.gets("-", &|i| format!("^^Player {} wins", loser(i)));
    lab.gets("-", &|i| format!("^^Player {} wins", pick(winner(i) == 1, "two", "one")));
    lab.gets("-", &|i| format!("^^Player {} wins, player {} loses", loser(i), winner(i)));
}

#[test]
fn a_date_may_have_any_usual_form_and_a_label_may_be_worded_as_a_prompt() {
    let date = |i: &Input| (1 + i.n(0) % 28, 1 + i.n(0) % 12, 1900 + i.n(0) / 9);
    let lab = lab!(numbers(1, 0, 999), "number number number", |i: &Input| format!(
        "^Next day: {}/{}/{}\n",
        date(i).0,
        date(i).1,
        date(i).2
    ));
    lab.right(&|i| format!("^The day after is {:02}.{:02}.{}", date(i).0, date(i).1, date(i).2));
    lab.right(&|i| format!("^{}-{:02}-{:02}", date(i).2, date(i).1, date(i).0));
    let lab = lab!(numbers(2, 0, 9), "number number", |i: &Input| format!(
        "Tea: ^Cake: ^Tea: {}\nCake: {}\nSubtotal\n",
        i.n(0) * 2,
        i.n(1) * 3
    ));
    assert_eq!(join(lab.results.results.iter().map(|it| &it.id), " "), "tea cake");
}

#[test]
fn labels_may_be_spelt_out_or_come_in_turn() {
    let both = |i: &Input| {
        let gcd = (1..=i.n(0)).rfind(|by| i.n(0) % by == 0 && i.n(1) % by == 0).unwrap();
        (gcd, i.n(0) * i.n(1) / gcd)
    };
    let lab = lab!(numbers(2, 1, 60), "number number", |i: &Input| format!(
        "^^GCD: {}\nLCM: {}\n",
        both(i).0,
        both(i).1
    ));
    let long = |(gcd, lcm): (i64, i64)| {
        format!(
            "^^The lowest common multiple is {}\nThe highest common factor is {gcd}",
            crate::text::thousands(lcm as u64)
        )
    };
    let in_turn = |(gcd, lcm): (i64, i64)| format!("^^The GCD and LCM are {gcd} and {lcm}");
    for text in [&long as &dyn Fn((i64, i64)) -> String, &in_turn] {
        lab.right(&|i| text(both(i)));
        lab.gets("--", &|i| text((both(i).1, both(i).0)));
    }
    lab.gets("??", &|i| format!("^^The big one is {}\nThe other one is {}", both(i).1, both(i).0));
    let lab =
        lab!(numbers(1, 1, 999), "number", |i: &Input| format!("^Ones: {}\n", i.n(0).count_ones()));
    let zeros = |i: &Input| format!("{:b}", i.n(0)).matches('0').count();
    lab.right(&|i| format!("^It has {} ones and {} zeros", i.n(0).count_ones(), zeros(i)));
    lab.gets("-", &|i| format!("^It has {} ones and {} zeros", zeros(i), i.n(0).count_ones()));
}

#[test]
fn a_unit_that_changes_may_be_left_out_but_not_mistaken() {
    let input = |dice: &mut Dice| vec![between(dice, -40, 200), dice.pick(&["C", "F"]).into()];
    let convert = |i: &Input, [c, f]: [&str; 2]| match i.0[1] == "C" {
        true => format!("^^Result: {:.1} {f}\n", i.x(0) * 1.8 + 32.0),
        false => format!("^^Result: {:.1} {c}\n", (i.x(0) - 32.0) / 1.8),
    };
    let lab = lab!(input, "number", |i: &Input| convert(i, ["C", "F"]));
    lab.right(&|i| convert(i, ["degrees Celsius", "degrees Fahrenheit"]));
    lab.right(&|i| convert(i, ["", ""]));
    lab.gets("-", &|i| convert(i, ["F", "C"]));
}

#[test]
fn an_answer_may_end_its_sum_but_may_not_follow_an_error() {
    let input = |dice: &mut Dice| {
        vec![between(dice, 0, 20), dice.pick(&["+", "/", "?"]).into(), between(dice, 0, 4)]
    };
    let calculate = |i: &Input, label: &str, [zero, unknown]: [&str; 2]| match &*i.0[1] {
        "+" => format!("^^^{label}{}\n", i.n(0) + i.n(1)),
        "/" if i.n(1) > 0 => format!("^^^{label}{:.2}\n", i.x(0) / i.x(1)),
        sign => format!("^^^{}\n", pick(sign == "/", zero, unknown)),
    };
    let lab = lab!(input, "number verdict", |i: &Input| calculate(
        i,
        "Result: ",
        ["Error: division by zero", "Error: unknown operator"]
    ));
    lab.right(&|i| {
        calculate(
            i,
            &format!("{} = ", i.0.join(" ")),
            ["Cannot divide by zero", "Invalid operator"],
        )
    });
    lab.gets("+?", &|i| calculate(i, "Result: ", ["Error", "Error"]));
    lab.gets("-+", &|i| {
        calculate(i, "Result: ", ["Division by zero\nResult: 0", "Unknown operator\nResult: 0"])
    });
}

#[test]
fn a_pair_that_shares_one_label_may_come_in_either_order() {
    let roots = |i: &Input, two: &dyn Fn(i64, i64) -> String, one: &str| match i.n(1) {
        0 => format!("^^{one}{}\n", -i.n(0) - 1),
        gap => format!("^^{}\n", two(-i.n(0) - 1 - gap, -i.n(0) - 1 + gap)),
    };
    let lab = lab!(numbers(2, 0, 6), "number number", |i: &Input| roots(
        i,
        &|a, b| format!("Two roots: {a} and {b}"),
        "One root: "
    ));
    lab.right(&|i| roots(i, &|a, b| format!("x1 = {b}\nx2 = {a}"), "x = "));
    lab.right(&|i| roots(i, &|a, b| format!("x1 = {a}, x2 = {b}"), "x1 = x2 = "));
    lab.gets("+-", &|i| roots(i, &|a, _| format!("x1 = {a}\nx2 = {a}"), "x = "));
}

#[test]
fn the_labels_of_a_numbers_two_cases_may_not_be_swapped() {
    let till = |i: &Input, [over, under]: [&str; 2]| match i.n(0) - i.n(1) {
        change @ 0.. => format!("^^Here is your drink\n{over} {change}\n"),
        short => format!("^^Not enough money. {under} {}\n", -short),
    };
    let lab = lab!(numbers(2, 5, 200), "verdict number", |i: &Input| {
        let _ = ["Here is your drink", "Not enough money"];
        till(i, ["Change:", "Missing:"])
    });
    lab.right(&|i| till(i, ["Difference:", "Difference:"]));
    assert!(lab.mark(&|i| till(i, ["Missing:", "Change:"]), true).0.contains('-'));
}

#[test]
fn pay_after_tax_is_net_pay() {
    let slip = |i: &Input, [gross, tax, net]: [&str; 3]| {
        let pay = i.n(0) * i.n(1);
        format!("^^{gross}: {pay}\n{tax}: {}\n{net}: {}\n", pay / 5, pay - pay / 5)
    };
    let lab = lab!(numbers(2, 5, 60), "number number number", |i: &Input| slip(
        i,
        ["Gross pay", "Tax", "Net pay"]
    ));
    lab.right(&|i| slip(i, ["Pay before tax", "Tax", "You take home"]));
    lab.gets("-+-", &|i| slip(i, ["Pay after tax", "Tax", "Pay before tax"]));
}

#[test]
fn a_times_minutes_count_though_they_were_typed() {
    let clock = |i: &Input, width: usize, [am, pm]: [&str; 2]| {
        format!(
            "^^It is {}:{:0width$} {}\n",
            (i.n(0) + 11) % 12 + 1,
            i.n(1),
            pick(i.n(0) < 12, am, pm)
        )
    };
    let lab = lab!(numbers(2, 0, 23), "number verdict", |i: &Input| {
        let _ = "It is";
        clock(i, 2, ["AM", "PM"])
    });
    lab.right(&|i| clock(i, 2, ["a.m.", "p.m."]));
    lab.gets("-+", &|i| clock(i, 1, ["AM", "PM"]));
}

#[test]
fn an_echo_beside_the_label_is_not_taken_for_a_wrong_answer() {
    let wet = |i: &Input, least: i64| i.list().iter().filter(|&&it| it >= least).count();
    let lab = lab!(counted, "number", |i: &Input| format!("^^Wet days: {}\n", wet(i, -10)));
    let told = lab.gets("-", &|i| format!("^^{} of {} days were wet\n", wet(i, -4), i.n(0)));
    assert!(told.contains("days were wet`; the wet days should be"), "{told}");
}
