//! Any text, as a formula and as a condition, gives a design or an error.

#![no_main]

use std::sync::LazyLock;

use glmfit::formula::Encoding;
use glmfit::{CsvOptions, Formula, Table};

const ROWS: &str = "\
y,x,z,n,f,g,b,a b
0,1.5,-2,1,u,p,true,1
1,2.5,0,2,v,q,false,1
1,,1e300,3,w,p,true,1
0,4.5,3,1,u,,false,1
1,7,1e-300,2,v,p,,1
0,9,5,3,w,q,true,1
1,11,8,1,u,q,false,1
0,12,13,2,v,p,true,1
";

static TABLE: LazyLock<Table> = LazyLock::new(|| CsvOptions::new().read(ROWS.as_bytes()).unwrap());

fn check(text: &str) -> glmfit::Result<()> {
    let formula = Formula::new(text);
    formula.columns()?;
    formula.codes()?;
    let frame = formula.frame(&TABLE)?;
    let encoding = frame.encoding();
    encoding.encode(&TABLE).expect("the training table can be encoded");

    let json = serde_json::to_string(encoding).unwrap();
    let loaded: Encoding = serde_json::from_str(&json).expect("a saved encoding loads");
    assert_eq!(loaded.column_names(), encoding.column_names());
    Ok(())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = check(text).map_err(|error| error.to_string());
    _ = TABLE.subset(text).map_err(|error| error.to_string());
});
