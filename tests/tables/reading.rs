//! Files as people save them.

use std::fmt::Write;

use glmfit::{ColumnType, CsvOptions, DecimalMark, Formula, Table};

use crate::{assert_refused, cells, column_names, csv, numbers};

const CLEAN: &str =
    "y,dose,site,ok\n1,0.5,north,TRUE\n0,-1.25,south,FALSE\n3,NA,north,TRUE\n2,10,None,FALSE\n";

fn read(bytes: &[u8]) -> glmfit::Result<Table> {
    CsvOptions::new().read(bytes)
}

fn contents(table: &Table) -> Vec<(String, ColumnType, Vec<String>)> {
    let kind = |name| table.column(name).unwrap().column_type();
    table.names().iter().map(|name| (name.clone(), kind(name), cells(table, name))).collect()
}

#[test]
fn a_clean_file_gets_its_types() {
    let table = csv(CLEAN);
    let types: Vec<_> = contents(&table).into_iter().map(|(_, kind, _)| kind).collect();
    use ColumnType::{Boolean, Categorical, Numeric};
    assert_eq!(types, [Numeric, Numeric, Categorical, Boolean]);
    assert_eq!(cells(&table, "dose"), ["0.5", "-1.25", "NA", "10"]);
    assert_eq!(table.column("site").unwrap().levels().unwrap(), ["None", "north", "south"]);
}

#[test]
fn other_ways_of_saving_it_give_the_same_table() {
    let each_line = |edit: &dyn Fn(usize, &str) -> String| -> String {
        CLEAN.lines().enumerate().map(|(at, line)| edit(at, line) + "\n").collect()
    };
    let mut variants = vec![
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', " , "),
        CLEAN.replace("\n0", "\n\n,,,\n0") + ",,,\n\n",
        CLEAN.trim_end().into(),
        CLEAN.replace("-1.25", "－１．２５").replace("10", "１０"),
        CLEAN.replace("TRUE", "true").replace("FALSE", "False"),
        CLEAN.replace('-', "−"),
        format!("\u{feff}{CLEAN}"),
        format!("Trial of 2024\n\n{CLEAN}"),
        format!("Trial of 2024,,,\nRows,4,,\n,,,\n{CLEAN}"),
        format!("# a, b, c, d, e\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        each_line(&|_, line| format!("{line},")),
        each_line(&|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(&|at, line| {
            format!("\"{}\",{line}", if at == 0 { "".into() } else { at.to_string() })
        }),
    ];
    variants.extend(["", "N/A", "nan", "#N/A", "NULL", "."].map(|word| CLEAN.replace("NA", word)));
    for variant in variants {
        assert_eq!(contents(&csv(&variant)), contents(&csv(CLEAN)), "{variant}");
    }
    let utf16 =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(contents(&read(&utf16).unwrap()), contents(&csv(CLEAN)));
}

#[test]
fn narrow_files_are_not_split_at_the_wrong_character() {
    assert_eq!(numbers(&csv("x;y\n1,5;2,5\n3,25;4,5\n5,5;6,75\n"), "y"), [2.5, 4.5, 6.75]);
    assert_eq!(cells(&csv("city\nNew York\nSan Jose\nEl Paso\n"), "city")[2], "El Paso");
    assert_eq!(cells(&csv("day\n1/2/2020\n3/4/2020\n5/6/2020\n"), "day")[0], "1/2/2020");
    assert_eq!(numbers(&csv("body mass\n1.5\n2.5\n"), "body mass"), [1.5, 2.5]);
    assert_eq!(numbers(&csv("#,x\n1,5\n2,6\n3,7\n"), "x"), [5.0, 6.0, 7.0]);
}

#[test]
fn a_stray_cell_never_makes_a_factor() {
    for stray in ["\"1,234\"", "12%", "n.a.", "#DIV/0!", "(5)"] {
        let table = csv(&format!("y,x\n1,10\n2,{stray}\n3,30\n4,45\n"));
        for formula in ["y ~ x", "y ~ log(x)", "y ~ I(x)", "y ~ I(x == 10)", "x ~ y", "y ~ ."] {
            let words = ["`x`", "row 2", stray.trim_matches('"'), "factor()"];
            assert_refused(Formula::new(formula).frame(&table), &words);
        }
        assert_eq!(column_names("y ~ factor(x)", &table).len(), 3);
        assert_eq!(numbers(&table.subset("y != 2").unwrap(), "x"), [10.0, 30.0, 45.0]);
    }
    let amounts: String = (1..9).map(|at| format!("{at},{} kg\n", at % 7)).collect();
    assert_refused(
        Formula::new("y ~ x").frame(&csv(&format!("y,x\n{amounts}"))),
        &["row 1", "1 kg"],
    );
}

#[test]
fn grouped_digits_are_not_taken_for_decimals() {
    let european = csv("y;x\n1,5;1.234\n2,25;12\n3,5;2.500\n");
    assert_refused(Formula::new("y ~ x").frame(&european), &["row 1", "1.234"]);
    assert_refused(Formula::new("y ~ x").frame(&csv("y;x\n1;1.234\n2;12\n")), &["1.234"]);
    let doubtful = "y\tx\n1\t1,234\n2\t12\n3\t2,500\n";
    assert_refused(Formula::new("y ~ x").frame(&csv(doubtful)), &["row 1", "1,234"]);
    let told = CsvOptions::new().decimal_mark(DecimalMark::Comma).read(doubtful.as_bytes());
    assert_eq!(numbers(&told.unwrap(), "x"), [1.234, 12.0, 2.5]);
}

#[test]
fn doubtful_text_needs_an_explicit_factor() {
    let cased = csv("y,g\n1,north\n2,south\n3,north\n4,North\n");
    assert_refused(Formula::new("y ~ g").frame(&cased), &["`g`", "row 4", "North", "case"]);
    assert_eq!(column_names("y ~ factor(g)", &cased), ["factor(g)north", "factor(g)south"]);

    for twin in ["café.", "ｃａｆé"] {
        let table = csv(&format!("y,g\n1,café\n2,bar\n3,café\n4,{twin}\n"));
        assert_refused(Formula::new("y ~ g").frame(&table), &["row 4", twin]);
    }

    let spaced = csv("y,g\n1,New York\n2,Rome\n3,New  York\n4,New York\n");
    assert_refused(Formula::new("y ~ g").frame(&spaced), &["row 3", "spacing"]);

    let people = |count| {
        csv(&(0..count).fold("y,id\n".into(), |text: String, at| text + &format!("{at},p{at}\n")))
    };
    assert_refused(Formula::new("y ~ .").frame(&people(21)), &["`id`", "identifier", "factor()"]);
    assert_eq!(column_names("y ~ factor(id)", &people(21)).len(), 20);
    assert_eq!(column_names("y ~ id", &people(20)).len(), 19);
}

#[test]
fn broken_files_are_refused() {
    assert_refused(read(b"a,b,a\n1,2,3\n"), &["two columns", "`a`"]);
    assert_refused(read(b"a,b\n1,2\n3\n5,6\n7,8\n"), &["row 2", "1 cell,"]);
    assert_refused(read(b"a,b\n1,2,9\n3,4\n5,6\n7,8\n9,1\n2,3\n"), &["row 1", "3 cells"]);
    assert_refused(read(b"a,b\n1,2\n3,\"x\n5,6\n"), &["row 2", "unclosed quote"]);
    assert_refused(read(b"a,b\n1,u\n2,\"x\n3,v\n4,\"y\n5,w\n"), &["row 2", "stray quote"]);
    assert_refused(read(b"g,n\na,2\nb,3\nc,4\nTotal,9\n"), &["row 4", "total"]);
    assert_refused(read(b"id,g,n\n1,a,2\n2,b,3\n3, Totals: ,5\n"), &["row 3", "total"]);
    assert_refused(read(&b"a,".repeat(3 << 20)), &["no header", "4 MiB"]);
    assert_refused(read(b" \n"), &["empty"]);
    assert_refused(read(b"PK\x03\x04\0\0\0"), &["not UTF-8"]);
    assert_refused(Table::read_csv("no/such.csv"), &["no/such.csv"]);
}

#[test]
fn rows_of_totals_or_means_are_refused_but_not_levels_of_those_names() {
    let with =
        |end: &str| read(format!("g,n,x,d\na,2,1.5,0\nb,3,,1\nc,5,40,0\n{end}\n").as_bytes());
    let summaries = [
        "Mean,3.33,20.75,0.33",
        "AVERAGE:,3.3333333333333335,,",
        "Avg.,3,21,0",
        "4,Grand mean,20.8,",
        "All,3.3,20.8,0.3",
        "Total (n=3),,41.6,",
        "Total,10,41.5,1\nMean,3.33,20.75,0.33\nSD,1.5,27.2,0.6\nSource: a survey,,,",
    ];
    summaries.iter().for_each(|end| assert_refused(with(end), &["row 4", "total or mean"]));
    assert_refused(read(b"x,y\n1,2\n2,7\n3,1\n4,8\n5,2\n15,20\n"), &["row 6", "total"]);
    assert!(read(b"x,y\n1,2\n2,4\n3,6\n").is_ok());
    assert!(read(b"x,y\n1,2\n2,7\n3,1\n4,8\n5,2\n15,3\n").is_ok());
    let observations = [
        "Average,3,,0",
        "Average,3,20.1,0",
        "d,3.33,20.75,0",
        "Average,,,\nAverage,3.33,20.75,0",
        "Total,4,7,1",
        "a mean old man,3.33,20.75,0",
    ];
    for end in observations {
        assert_eq!(with(end).unwrap().nrows(), 3 + end.lines().count(), "{end}");
    }
}

#[test]
fn bytes_that_are_not_utf8_stay_distinct() {
    assert_eq!(
        cells(&read(b"y,g\n1,caf\xe9\n2,caf\xe8\n").unwrap(), "g"),
        [r"caf\xE9", r"caf\xE8"]
    );
}

#[test]
fn options_choose_columns_types_and_missing_words() {
    let options = CsvOptions::new().columns(["Y", "dos"]).missing(["3"]);
    let table = options.column_type("ok", ColumnType::Categorical).read(CLEAN.as_bytes()).unwrap();
    assert_eq!(table.names(), ["y", "ok"]);
    assert_eq!(cells(&table, "y"), ["1", "0", "NA", "2"]);
    assert_eq!(table.column("ok").unwrap().levels().unwrap(), ["FALSE", "TRUE"]);
    assert_refused(table.column("dos"), &["did you mean `dose`"]);
    for kind in [ColumnType::Numeric, ColumnType::Boolean] {
        let wrong = CsvOptions::new().column_type("site", kind).read(CLEAN.as_bytes());
        assert_refused(wrong, &["`site`", "row 1", "north"]);
    }
}

/// Over 8 MiB, so it is read in more than one wave.
fn large_file(last_code: &str) -> (usize, String) {
    let (rows, mut text) = (90_000, String::from("row,code,note\n"));
    let padding = "x".repeat(90);
    for row in 0..rows - 1 {
        let note = if row % 3 == 0 { "\"two,\n\"\"lines\"\"" } else { "\"one" };
        writeln!(text, "{row},{}.0,{note}{padding}\"", row % 7).unwrap();
    }
    (rows, text + &format!("{},{last_code},last\n", rows - 1))
}

#[test]
fn a_large_file_keeps_quoted_line_breaks_and_a_late_change_of_type() {
    let (rows, text) = large_file("2A");
    let table = csv(&text);
    assert!(numbers(&table, "row").iter().copied().eq((0..rows).map(|row| row as f64)));
    assert_eq!(table.column("note").unwrap().levels().unwrap().len(), 3);
    let codes = cells(&table, "code");
    assert_eq!([&codes[1], &codes[rows - 1]], ["1.0", "2A"]);
    assert_refused(Formula::new("row ~ code").frame(&table), &["row 90000", "2A"]);
}

#[test]
fn batches_cover_the_file_and_count_rows_from_its_top() {
    let options = CsvOptions::new().columns(["row"]).column_type("code", ColumnType::Numeric);
    let (rows, text) = large_file("5");
    let batches: Vec<Table> =
        options.batches(text.as_bytes()).unwrap().map(Result::unwrap).collect();
    assert!(batches.len() > 1);
    assert_eq!(batches.iter().map(Table::nrows).sum::<usize>(), rows);
    assert!(
        batches.iter().all(|batch| numbers(batch, "row")[0] + 1.0 == batch.row_number(0) as f64)
    );
    let (_, text) = large_file("2A");
    assert_refused(options.batches(text.as_bytes()).unwrap().last().unwrap(), &["row 90000"]);
}

#[test]
fn between_commas_a_column_settles_its_own_decimal_mark() {
    let table = csv("x,y,tags\n\"1,234\",2.5,\"1,2\"\n\"2,345\",3,\"2,3\"\n900,7,\"1,3\"\n");
    assert_refused(Formula::new("x ~ 1").frame(&table), &["`x`", "row 1", "1,234"]);
    assert_eq!(numbers(&table, "y"), [2.5, 3.0, 7.0]);
    assert_eq!(numbers(&csv("x,y\n\"1,234\",1\n\"2,5\",2\n"), "x"), [1.234, 2.5]);
}

#[test]
fn two_spellings_of_a_number_are_two_codes() {
    for (first, second) in [("1.1", "1.10"), ("10", "1E1")] {
        let mut table = csv(&format!("y,g\n1,{first}\n2,{second}\n3,20\n"));
        assert_eq!(column_names("y ~ g", &table), ["g"]);
        let names = [format!("factor(g){second}"), "factor(g)20".into()];
        assert_eq!(column_names("y ~ factor(g)", &table), names);
        table.set_levels("g", ["20", second, first]).unwrap();
        assert_eq!(cells(&table, "g"), [first, second, "20"]);
    }
    assert_eq!(column_names("y ~ factor(g)", &csv("y,g\n1,1.0\n2,2.0\n")), ["factor(g)2"]);

    let late = format!("y,g\n{}2,1.10\n3,1.2\n", "1,1.1\n".repeat(2000));
    let formula = Formula::new("y ~ factor(g)");
    let table = CsvOptions::new().codes(formula.codes().unwrap()).read(late.as_bytes()).unwrap();
    assert_eq!(column_names(formula, &table), ["factor(g)1.10", "factor(g)1.2"]);
    let mut unwatched = CsvOptions::new().codes(["y"]).read(late.as_bytes()).unwrap();
    assert_refused(unwatched.set_levels("g", ["1.1", "1.10", "1.2"]), &["`1.10`", "one number"]);
}

#[test]
fn two_spellings_are_noticed_anywhere_in_a_file() {
    let pairs = [("1.1", "1.10"), ("2.50", "2.5"), ("3", "3.0"), ("10", "1E1"), ("0.5", ".5")];
    for ((first, second), rows) in pairs.into_iter().zip([9000, 2000, 2000, 2000, 2000]) {
        let above = format!("1,{first},{}\n", "-".repeat(1000)).repeat(rows);
        let table = csv(&format!("y,g,note\n{above}2,{second},\n3,20,\n"));
        assert_eq!(column_names("y ~ g", &table), ["g"]);
        assert_eq!(column_names("y ~ factor(g)", &table).len(), 2, "{first} and {second}");
    }
}

#[test]
fn columns_that_may_be_lists_settle_no_decimal_mark() {
    for delimiter in [";", "\t"] {
        let read = |text: &str| csv(&text.replace(';', delimiter));
        let table = read("y;x;tags\n1;1,234;1,2\n2;2,345;2,3\n3;900;1,3\n");
        assert_refused(Formula::new("y ~ x").frame(&table), &["`x`", "1,234", "decimal mark"]);
        let beside = |cell| read(&format!("y;x;z\n{cell};1,234;1,2\n2;2,345;2,3\n3;900;1,3\n"));
        for list in ["1,5", "9,12", "0,1", "01,02", "−1,234"] {
            assert_refused(Formula::new("x ~ 1").frame(&beside(list)), &["1,234", "decimal mark"]);
        }
        for fraction in ["-1,5", "1,05", "235,6", "0,125"] {
            assert_eq!(numbers(&beside(fraction), "x"), [1.234, 2.345, 900.0]);
        }
    }
    let table = csv("y;x;version;edition\n1,5;1.234;1.1;2\n2;2.345;1.2;3\n");
    assert_refused(Formula::new("y ~ x").frame(&table), &["`x`", "1.234", "decimal mark"]);
}

#[test]
fn a_title_may_fill_every_cell_with_words() {
    for title in ["Claims report,Motor,Final", "Results,Results,Results", "Source:,survey,draft"] {
        assert_eq!(csv(&format!("{title}\ny,x,g\n1,2,a\n3,4,b\n")).names(), ["y", "x", "g"]);
    }
    let names = |text: &str, wanted| {
        CsvOptions::new().expecting([wanted]).read(text.as_bytes()).unwrap().names().to_vec()
    };
    assert_eq!(names("Claims,Motor\ny,x\n1,2\n3,4\n", "y"), ["y", "x"]);
    assert_eq!(names("body mass,height\nkg,cm\n1,2\n3,4\n", "height"), ["body mass", "height"]);
    assert_eq!(csv("mass,height\nkg,cm\n1,2\n3,4\n").names(), ["mass", "height"]);
}

#[test]
fn a_missing_number_matches_by_value() {
    let options = CsvOptions::new().missing(["-999", "9"]);
    let read =
        |options: &CsvOptions, text: &str| cells(&options.read(text.as_bytes()).unwrap(), "x");
    assert_eq!(read(&options, "x,y\n1,2\n-999,3\n-999.0,7\n"), ["1", "NA", "NA"]);
    assert_eq!(read(&options, "x;y\n1,5;2\n-999,00;3\n"), ["1.5", "NA"]);
    assert_eq!(read(&options, "x,y\n09,2\n-999.0,3\n"), ["9", "NA"]);
    let typed = options.column_type("x", ColumnType::Categorical);
    assert_eq!(read(&typed, "x,y\n9,2\n9.0,3\n"), ["NA", "9.0"]);
}

#[test]
fn one_column_may_have_decimal_commas() {
    for options in [CsvOptions::new(), CsvOptions::new().decimal_mark(DecimalMark::Comma)] {
        let table = options.read(&b"x\n1,5\n2\n3,25"[..]).unwrap();
        assert_eq!(numbers(&table, "x"), [1.5, 2.0, 3.25]);
    }
    assert_refused(Formula::new("x ~ 1").frame(&csv("x\n1,234\n2,345\n900\n")), &["1,234"]);
}

#[test]
fn a_title_may_be_as_wide_as_the_header() {
    assert_eq!(csv("Admissions, 2024\nx,y\n1,2\n3,4\n").names(), ["x", "y"]);
    for body in ["north,NA\nsouth,4\n", "north,3\nsouth,4\n", "north,low\nsouth,high\n"] {
        assert_eq!(csv(&format!("region,2024\n{body}")).names(), ["region", "2024"]);
    }
}

#[test]
fn a_column_that_was_not_read_is_not_suggested_for_itself() {
    let table = CsvOptions::new().columns(["y"]).read(CLEAN.as_bytes()).unwrap();
    assert_refused(table.column("dose"), &["not among the columns that were read"]);
}

#[test]
fn a_file_of_hundreds_or_thousands_of_columns() {
    for (columns, rows, delimiter) in [(300, 100, ","), (300, 100, "\t"), (10_000, 10, ";")] {
        let line = |cell: &dyn Fn(usize) -> String| {
            (0..columns).map(cell).collect::<Vec<_>>().join(delimiter) + "\n"
        };
        let mut text = line(&|j| format!("\"x{j}\""));
        text.extend((0..rows).map(|i| line(&|j| ((i * columns + j + 1) as f64).sin().to_string())));
        let table = read(text.as_bytes()).unwrap();
        assert_eq!((table.nrows(), table.ncols()), (rows, columns));
        let table = csv(&format!("Expression, second run\n\n{text} \n"));
        assert_eq!((table.nrows(), table.ncols()), (rows, columns));
    }
}

#[test]
fn invisible_padding_makes_no_new_level() {
    let table = csv("site,y\nnorth,1\nnorth\0\0,2\nsouth,3\n\u{feff}south\u{200b},4\n");
    assert_eq!(table.column("site").unwrap().levels().unwrap(), ["north", "south"]);
}

#[test]
fn a_delimiter_cannot_be_a_quote_or_a_line_break() {
    for delimiter in *b"\"\n\r" {
        let result = glmfit::CsvOptions::new().delimiter(delimiter).read(&b"y\"x\n1\"2\n"[..]);
        crate::assert_refused(result, &["delimiter cannot"]);
    }
}

#[test]
fn an_accent_is_the_same_within_its_letter_or_after_it() {
    let mut table = csv("y,re\u{301}gion\n1,café\n2,bar\n3,cafe\u{301}\n");
    assert_eq!(column_names("y ~ région", &table), ["régioncafé"]);
    assert_eq!(table.subset("re\u{301}gion == 'cafe\u{301}'").unwrap().nrows(), 2);
    table.set_reference("région", "cafe\u{301}").unwrap();
    let frame = Formula::new("y ~ .").frame(&table).unwrap();
    assert_eq!(frame.encoding().column_names(), ["régionbar"]);
    let offset = frame.encoding().encode_record(&["cafe\u{301}".into()], |_, _| {});
    assert_eq!(offset.unwrap(), Ok(0.0));
}

#[test]
fn grouped_digits_are_in_doubt_below_the_first_rows_too() {
    let ending = |rows: &str| format!("y;x\n{}{rows}", "1,5;12\n".repeat(1500));
    assert_refused(read(ending("2;1.234\n").as_bytes()), &["row 1501", "1.234", "decimal mark"]);
    assert_eq!(numbers(&csv(&ending("2;1.234\n3;2.5\n")), "x")[1500..], [1.234, 2.5]);
}
