//! Building and changing tables.

use glmfit::formula::Gap;
use glmfit::{Column, ColumnType, Formula, Table};

use crate::{assert_refused, cells, column_names, csv, numbers};

fn policies() -> Table {
    csv(
        "y,region,years,day\n1,b,1,2020-03-01\n2,b,1,2021-01-05\n3,a,9,2019-12-31\n4,c,1,2020-01-01\n5,b,1,2022-06-01\n6,d,NA,\n",
    )
}

#[test]
fn columns_come_from_vectors_of_one_length() {
    let table = Table::new().with("x", vec![Some(1.5), None]).unwrap();
    let table = table.with("g", ["b", "a"].into_iter().collect::<Column>()).unwrap();
    assert_eq!([cells(&table, "x"), cells(&table, "g")], [["1.5", "NA"], ["b", "a"]]);
    assert_refused(table.clone().with("z", [true]), &["`z`", "1 row,", "2"]);
    assert_refused(table.with("x", [1, 2]), &["two columns"]);
}

#[test]
fn a_name_in_another_case_matches_unless_it_is_ambiguous() {
    let table = csv("Age,bmi,BMI\n1,2,3\n");
    assert_eq!([numbers(&table, "age"), numbers(&table, "BMI")], [[1.0], [3.0]]);
    assert_refused(table.column("Bmi"), &["`bmi`", "`BMI`"]);
    assert_eq!(column_names("Y ~ Years + years + YEARS:region", &policies()).len(), 3);
}

#[test]
fn a_subset_keeps_true_rows_and_their_numbers() {
    let chosen = |condition| numbers(&policies().subset(condition).unwrap(), "y").to_vec();
    assert_eq!(chosen("years < 5 & region != 'c'"), [1.0, 2.0, 5.0]);
    assert_eq!(chosen("!region %in% c('b', 'nowhere')"), [3.0, 4.0, 6.0]);
    assert_eq!(chosen("day >= '2020-02-15'"), [1.0, 2.0, 5.0]);
    assert_eq!(chosen("is.na(years) | y == 1"), [1.0, 6.0]);
    assert_refused(policies().subset("years + 1"), &["true or false"]);
    assert_refused(policies().subset("region = 'b'"), &["=="]);
    let later = policies().subset("y > 2").unwrap();
    assert_refused(Formula::new("years ~ log(5 - y)").frame(&later), &["row 5"]);
}

#[test]
fn levels_can_be_ordered_and_given_a_reference() {
    let levels_after = |edit: &dyn Fn(&mut Table) -> glmfit::Result<()>| {
        let mut table = policies();
        edit(&mut table).unwrap();
        assert_eq!(cells(&table, "region"), cells(&policies(), "region"));
        table.column("region").unwrap().levels().unwrap().concat()
    };
    assert_eq!(levels_after(&|t| t.set_levels("region", ["d", "e", "c", "b", "a"])), "decba");
    assert_eq!(levels_after(&|t| t.set_reference("region", "c")), "cabd");
    assert_eq!(levels_after(&|t| t.set_reference_to_largest("region", None)), "bacd");
    assert_eq!(levels_after(&|t| t.set_reference_to_largest("region", Some("years"))), "abcd");
    assert_refused(policies().set_levels("region", ["a", "b", "c"]), &["row 6", "`d`"]);
    assert_refused(policies().set_levels("region", ["a", "a"]), &["repeat"]);
    assert_refused(policies().set_reference("region", "z"), &["no level `z`"]);
}

#[test]
fn numbers_made_categorical_sort_by_value() {
    let mut table = csv("y,k\n1,10\n2,9\n3,2.5\n");
    table.set_type("k", ColumnType::Categorical).unwrap();
    assert_eq!(column_names("y ~ k", &table), ["k9", "k10"]);
}

#[test]
fn lumped_levels_are_lumped_in_new_data_too() {
    let mut table = policies();
    table.lump_rare("region", 2.0, None).unwrap();
    assert_eq!(cells(&table, "region"), ["b", "b", "Other", "Other", "b", "Other"]);
    let frame = Formula::new("y ~ region").frame(&table).unwrap();
    let new = csv("region\nd\nb\nz\n");
    let encoded = frame.encoding().encode(&new).unwrap();
    assert_eq!(encoded.design.to_dense().as_slice().unwrap(), [1.0, 0.0]);
    let new = new.with("y", [1, 2, 3]).unwrap();
    assert_refused(frame.encoding().frame(&new), &["row 3", "`z`", "it knows `b`, `Other`"]);
}

#[test]
fn columns_can_be_replaced_and_removed() {
    let mut table = policies();
    assert_eq!(table.remove_column("Region").unwrap().len(), 6);
    table.replace_column("day", [0.5_f32; 6]).unwrap();
    assert_eq!((table.names().concat(), table.ncols()), ("yyearsday".into(), 3));
    assert_eq!(numbers(&table, "day"), [0.5; 6]);
    assert_refused(table.column("region"), &["no column"]);
    assert_refused(table.replace_column("day", [1_usize]), &["`day`", "1 row,"]);
}

#[test]
fn long_integers_stay_distinct_as_levels() {
    let table = Table::new().with("y", [1_u32, 2]).unwrap();
    let table = table.with("id", [1_u64 << 60, (1 << 60) + 1]).unwrap();
    assert_eq!(column_names("y ~ factor(id)", &table), ["factor(id)1152921504606846977"]);
}

#[test]
fn a_table_displays_its_first_rows() {
    let table = csv("x,site\n1,a\n2.5,\n").filter(|row| row == 1);
    let lines = ["         x         site", "   numeric  categorical", "2      2.5           NA"];
    assert_eq!(table.to_string(), lines.join("\n") + "\n1 row, 2 columns\n");
    assert_eq!(Table::new().with("x", [0; 99]).unwrap().to_string().lines().count(), 13);
}

#[test]
fn levels_made_from_numbers_match_new_data_by_value() {
    let mut table = csv("y,k\n1,9.0\n2,9.0\n3,2.5\n4,2.5\n5,7.0\n");
    table.lump_rare("k", 2.0, None).unwrap();
    table.set_reference("k", "9").unwrap();
    let frame = Formula::new("y ~ k").frame(&table).unwrap();
    let new =
        frame.encoding().csv_options().read(&b"k;z\n9,0;1\n2,50;1\n7;1\nNaN;1\n"[..]).unwrap();
    let encoded = frame.encoding().encode(&new).unwrap();
    assert_eq!(encoded.design.to_dense().as_slice().unwrap(), [0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    assert!(matches!(encoded.gaps[..], [(3, Gap::Missing { .. })]));
    assert_eq!(frame.encoding().encode_record(&["9.0".into()], |_, _| {}).unwrap(), Ok(0.0));

    let text = Table::new().with("y", [1, 2]).unwrap().with("k", ["1.1", "1.2"]).unwrap();
    let frame = Formula::new("y ~ k").frame(&text).unwrap();
    assert!(frame.encoding().encode_record(&["1.10".into()], |_, _| {}).unwrap().is_err());
}

#[test]
fn a_column_can_be_computed_from_the_others() {
    let computed = |text| {
        let column = policies().compute(text).unwrap();
        column.iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(computed("5 * years + y"), "6 7 48 9 10 NA");
    assert_eq!(computed("years > 1"), "FALSE FALSE TRUE FALSE FALSE NA");
    assert_eq!(computed("cut(y, c(1, 3, 9), labels = c('lo', 'hi'))"), "NA lo lo hi hi hi");
    assert_refused(policies().compute("log(3 - y)"), &["4 rows, first in row 3"]);
    assert_refused(policies().compute("poly(y, 2)"), &["in the expression", "several columns"]);
}

#[test]
fn values_outside_the_breaks_are_counted_apart_from_gaps() {
    let table = policies();
    let frame = Formula::new("y ~ cut(years, c(0, 5)) == '(0,5]'").frame(&table).unwrap();
    let name = &frame.encoding().terms()[0].label();
    assert_eq!(
        frame.row_counts().to_string(),
        format!("4 of 6 rows used; missing: 1 in {name}; left out by the formula: 1 in {name}")
    );
}
