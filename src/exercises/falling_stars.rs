//! Falling Stars: a column of stars hangs under each digit.

use super::reference::Console;

pub struct FallingStars;

fn grid(digits: &str) -> Vec<String> {
    let heights: Vec<u32> = digits.chars().map(|digit| digit.to_digit(10).unwrap_or(0)).collect();
    let row = |row| heights.iter().map(|&height| if height > row { '*' } else { ' ' }).collect();
    (0..heights.iter().copied().max().unwrap_or(0)).map(row).collect()
}

impl Console for FallingStars {
    fn open(&mut self, out: &mut String) -> bool {
        *out += "Please enter 'falling stars' as string: ";
        true
    }

    fn answer(&mut self, digits: &str, out: &mut String) -> bool {
        *out += &format!("Falling stars:\n{digits}\n");
        out.extend(grid(digits).iter().map(|row| format!("{}\n", row.trim_end())));
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::exercises::testing::seeded(200))]

        #[test]
        fn the_stars_in_a_column_equal_its_digit(digits in "[0-9]{1,200}|[0-2]{1,4}") {
            let grid = grid(&digits);
            for (column, digit) in digits.bytes().enumerate() {
                let stars = grid.iter().map(|row| row.as_bytes()[column] == b'*');
                prop_assert_eq!(stars.clone().filter(|&star| star).count(), usize::from(digit - b'0'));
                prop_assert!(stars.is_sorted_by_key(|star| !star));
            }
            prop_assert!(grid.iter().all(|row| row.contains('*')));
        }
    }

    #[test]
    fn the_second_sample_has_85_stars_in_9_rows() {
        let grid = grid("4858948200569652121");
        assert_eq!((grid.concat().matches('*').count(), grid.len()), (85, 9));
    }
}
