//! Saving replaces a file in one step.

use std::fs;

use glmfit::{Family, Glm, Link, Model, SavedModel};

use crate::{assert_refused, awkward, csv};

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (file, model) = (folder.path().join("model.json"), awkward());
    model.save(&file).unwrap();
    let builder = Glm::builder(Family::Poisson).link(Link::custom(Link::Log));
    let custom = builder.fit_formula("y ~ 1", &csv("y\n1\n2\n")).unwrap();
    assert_refused(custom.save(&file), &["custom"]);
    assert_refused(model.save(folder.path().join("none/model.json")), &["cannot write", "none"]);
    assert_refused(model.save(folder.path().join("x".repeat(300))), &["cannot write"]);
    assert_refused(model.save(folder.path()), &["not a regular file"]);
    assert_eq!(Model::load(&file).unwrap().to_string(), model.to_string());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_refused(
        SavedModel::load(folder.path().join("absent.json")),
        &["cannot read", "absent.json"],
    );
}

#[cfg(unix)]
#[test]
fn saving_leaves_an_open_reader_the_old_file_and_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link, fresh] = ["file", "link", "fresh"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&file, "old").unwrap();
    awkward().save(&fresh).unwrap();
    assert_eq!(mode(&fresh), mode(&file));

    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    let reader = fs::File::open(&file).unwrap();
    awkward().save(&link).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(link.is_symlink() && Model::load(&file).is_ok());
    assert_eq!(mode(&file), 0o640);
}
