"""The `tastemap` command. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import atexit
import gc
import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from data.choices import Choices
from data.errors import DataError, TastemapError, explain
from models.training.registry import MODELS, NETWORKS, SIZES

if TYPE_CHECKING:
    from data.export.outputs import OutputTable
    from data.store import Store
    from data.store.runs import Run
    from models.core.progress import Report, Step
    from models.workflows import Import

FILES_HELP = "a ratings or orders file, or a folder or zip of tables"
PATH_HELP = f"{FILES_HELP}, or the name of a stored data set"
REDRAW_HELP = "draw the map anew, where updates have only added to it"
Arguments = argparse.Namespace
Parser = argparse.ArgumentParser


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    parser, commands = _parser()
    if not words or words[0] not in (*commands, "-h", "--help"):
        words.insert(0, "serve")
    # Unless told to look further, argparse takes the optional PATH of an update for missing when a flag precedes it.
    args = commands["update"].parse_intermixed_args(words[1:]) if words[0] == "update" else parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    if args.command not in (serve, worker):
        gc.set_threshold(100_000)  # collecting often slows the loading of libraries, and training makes few objects
        atexit.register(gc.freeze)  # and so it does the exit
    try:
        args.command(args)
    except BrokenPipeError:  # as in `tastemap inspect PATH | head`
        sys.exit(1)
    except (TastemapError, MemoryError, OSError) as error:
        unreachable = isinstance(error, OSError) and error.filename
        sys.exit(f"tastemap: {error if unreachable else explain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)


def serve(args: Arguments) -> None:
    """open the dashboard (the default command)"""
    gc.disable()  # collecting while libraries load frees nothing, and slows the start
    import app

    gc.freeze()
    gc.enable()
    app.serve(args.path, choices=_choices(args), host=args.host, port=args.port, url=args.url, browser=args.browser)


def inspect(args: Arguments) -> None:
    """say how the files are read, without training"""
    from data.reading import read_dataset, summary
    from data.store import Store
    from models import workflows
    from models.tables import registry

    if workflows.names_stored_data(args.path):
        dataset = Store().dataset(workflows.stored_version(Store(), args.path, _choices(args)))
    else:
        dataset = read_dataset(args.path, _choices(args), own_headings=registry.headings())
    print(json.dumps(summary.as_json(dataset), indent=2) if args.json else summary.as_text(dataset))


def train(args: Arguments) -> None:
    """train one map and the neighbours"""
    from data.reading import read_pairs
    from data.store import Store
    from models import workflows
    from models.tables import files
    from models.training import artifacts

    if args.predict and not args.export:
        raise DataError("--predict needs --export DIR, the folder that predictions.csv goes in.")
    folder = args.export and files.map_folder(args.export, predicting=bool(args.predict), inputs=_inputs(args))
    pairs = read_pairs(args.predict) if args.predict else None
    name = artifacts.map_name(args.model, args.dims)
    run = _trained(args, lambda _: [name, *(artifacts.FIRST if args.model == "taste" else [artifacts.NEIGHBOURS])])
    if args.keep_settings:
        workflows.keep_settings(Store(), run.key)
    print(f"Stored as run {run.key}." + (" Run `tastemap` to browse it." if name in artifacts.FIRST else ""))
    if folder:
        notes = files.write_map(folder, run, name, pairs)
        print(f"Exported to {args.export}", *notes, sep="\n")


def update(args: Arguments) -> None:
    """add newer data to a stored data set, and place it on the same map"""
    from data.store import Store
    from models import workflows
    from models.analysis.evidence import conclusions
    from models.training import artifacts
    from server.jobs.queue import JobQueue

    store = Store()
    id = store.dataset_named(args.dataset).id
    _note(*workflows.damage_warnings(store, id))
    with store.writing(id):
        if args.path:
            version = _announced(workflows.import_files(store, args.path, _choices(args), adding_to=id))
        else:
            version = _announced(workflows.revise(store, id, _choices(args)))
        run = workflows.open_run(store, version, workflows.dataset_settings(store, id), redraw=args.redraw)
        with _progress_bar() as report:
            workflows.train(store, run, artifacts.FIRST, report)
    JobQueue(store).follow_on(run.key)
    if fit := conclusions.freshness(run):
        print(fit.sentence if fit.fits else f"{fit.sentence} To draw it anew, add --redraw.")
    print(f"Stored as run {run.key}. Run `tastemap` to browse it.")


def undo(args: Arguments) -> None:
    """go back to the version that a data set's current one was made from"""
    from data.store import Store
    from models import workflows

    store = Store()
    print(workflows.undo(store, store.dataset_named(args.dataset).id))


def erase(args: Arguments) -> None:
    """erase customers from every version of a data set, for good"""
    from data.store import Store
    from models import workflows

    store = Store()
    id = store.dataset_named(args.dataset).id
    if not (user_ids := workflows.customers_to_erase(store, id, args.customers)):
        print("They have already been erased.")
        return
    dataset = store.dataset(store.dataset_entry(id).current.key)
    _confirm(args, f"{workflows.erasure_warning(dataset, len(user_ids))} Go on?", refused="Nobody was erased.")
    print(workflows.erase(store, id, user_ids))


def evaluate(args: Arguments) -> None:
    """write the Compare view's tables and charts to a folder"""
    from components.reports import evaluation
    from data.export.outputs import OutputFolder

    folder = OutputFolder(args.out, "evaluation", inputs=_inputs(args))
    folder.check(["index.html", *(f"{study.name}.csv" for study in evaluation.STUDIES)])
    folder.write(evaluation.files(_trained(args, evaluation.artifacts)))
    print(f"Wrote {args.out}")


def report(args: Arguments) -> None:
    """write the map, its segments and its neighbours as one HTML file"""
    from components.reports.report import page
    from data.export.outputs import PAGE_MARK, OutputFile
    from models.training import artifacts

    file = OutputFile(args.out, PAGE_MARK, inputs=_inputs(args))
    file.check()
    file.write(page(_trained(args, lambda _: artifacts.FIRST)).encode())
    print(f"Wrote {args.out}")


def offers(args: Arguments) -> None:
    """write each customer's best offers for the next 30 days"""
    from models.tables import files

    file = files.table_file(args.out, "offers", _inputs(args))
    _write(file, _forecast(args), top=args.top, new_only=args.new_only)


def audience(args: Arguments) -> None:
    """write the customers who are likeliest to buy some products in the next 30 days"""
    from data.store import Store
    from models import outreach
    from models.analysis.marketing import batches
    from models.tables import files

    if not (args.out or args.save):
        raise DataError("Give --out FILE, --save TITLE, or both.")
    file = args.out and files.table_file(args.out, "audience", _inputs(args))
    wanted = batches.read_campaigns(args.campaigns) if args.campaigns else {"+".join(args.products): args.products}
    run = _forecast(args, check=lambda run: batches.product_rows(run.dataset, wanted))
    options = {
        "within": args.within,
        "new_only": args.new_only,
        "control": args.control / 100,
        "seed": args.control_seed,
    }
    planned, notes = batches.plan(run, wanted, args.size, **options)
    _note(*notes)
    if args.save:
        titled = {f"{args.save}: {name}" if args.campaigns else args.save: each for name, each in planned.items()}
        outreach.save_campaigns(Store(), run, titled, args.first_day)
        print(f"Saved “{args.save}”. `tastemap campaigns` tells how it did, once you have added newer data.")
    if file:
        _write(file, run, planned=planned)


def customers(args: Arguments) -> None:
    """write each customer's segment, chance of ordering again and expected spend"""
    from models.tables import files

    file = files.table_file(args.out, "customers", _inputs(args))
    _write(file, _forecast(args))


def campaigns(args: Arguments) -> None:
    """write how a data set's saved campaigns did"""
    from data.store import Store
    from models.tables import files

    file = files.table_file(args.out, "campaigns")
    _write(file, _current_run(Store(), args.dataset))


def do_not_contact(args: Arguments) -> None:
    """add ids or emails to a data set's list of people not to contact"""
    from data.store import Store
    from models import outreach

    store = Store()
    print(outreach.add_to_do_not_contact(store, _current_run(store, args.dataset), args.file))


def list_(_: Arguments) -> None:
    """list the stored data sets"""
    from data.store import Store
    from models import workflows

    table = workflows.inventory(Store())
    print(table.to_string(index=False) if len(table) else "No data set is stored. Add one with: tastemap PATH")


def delete(args: Arguments) -> None:
    """delete a stored data set, with all its versions and maps"""
    from data.store import Store
    from models import workflows

    store = Store()
    entry = store.dataset_named(args.dataset)
    contents = workflows.contents(store, entry)
    _confirm(args, f"Delete {contents}?", refused="Nothing was deleted.")
    store.delete_dataset(entry.id)
    print(f"Deleted {contents}.")


def login(args: Arguments) -> None:
    """add, remove or list the logins of a team's server"""
    from server import accounts

    if args.action == "add":
        accounts.add_login(args.name, args.role)
    elif args.action == "remove":
        accounts.remove_login(args.name)
    else:
        accounts.show_logins()


def worker(_: Arguments) -> None:
    """train for a server that hands its jobs to Celery"""
    from server.jobs.cluster import run_worker

    run_worker()


def _parser() -> tuple[Parser, dict[str, Parser]]:
    parser = argparse.ArgumentParser(
        prog="tastemap",
        usage="tastemap [PATH] [--port N] [--no-browser]\n       tastemap COMMAND [--help] ...",
        description="A map of your customers and products, drawn from a ratings or purchases file.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="tastemap")

    def add(command: Callable[[Arguments], None], *shared: Callable[[Parser], object]) -> Callable[..., Any]:
        name = command.__name__.rstrip("_").replace("_", "-")
        own = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        own.set_defaults(command=command)
        for add_options in shared:
            add_options(own)
        return own.add_argument

    option = add(serve, _reading_options)
    option("path", nargs="?", metavar="PATH", help=f"{PATH_HELP}, to open and to train if need be")
    option("--port", type=_whole(0, 65535), default=8050, metavar="N", help="default: 8050; 0 takes any free port")
    option("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a login")
    option("--url", help="the public address, behind a reverse proxy")
    option("--no-browser", dest="browser", action="store_false", help="do not open a browser")

    option = add(inspect, _path, _reading_options)
    option("--json", action="store_true", help="print JSON")

    option = add(train, _path, _training_options, _reading_options)
    option("--model", choices=MODELS, default="taste", help="default: taste")
    option("--dims", type=int, choices=SIZES, default=2, help="default: 2; 5 and 10 are for accuracy runs")
    option("--keep-settings", action="store_true", help="use these settings for this data set from now on")
    option("--export", type=Path, metavar="DIR", help="write positions and neighbours here as CSV")
    option("--predict", type=Path, metavar="PAIRS.csv", help="also predict its pairs, in columns user,item")

    add(evaluate, _path, _training_options, _reading_options)("--out", type=Path, required=True, metavar="DIR")
    add(report, _path, _training_options, _reading_options)("--out", type=Path, required=True, metavar="FILE.html")
    option = add(update, _dataset, _reading_options)
    option("path", nargs="?", metavar="PATH", help=f"{FILES_HELP}: one month, or the whole history again")
    option("--redraw", action="store_true", help=REDRAW_HELP)

    option = add(offers, _path, _table_file, _new_only, _training_options, _reading_options)
    option("--top", type=_whole(1, 1000), default=10, metavar="N", help="offers for each customer; default: 10")
    add(audience, _path, _audience_options, _new_only, _model_options, _reading_options)
    add(customers, _path, _table_file, _training_options, _reading_options)

    add(campaigns, _dataset, _table_file)
    add(do_not_contact, _dataset)("file", type=Path, metavar="FILE", help="a list of customers' ids or emails")
    add(list_)
    add(undo, _dataset)
    option = add(erase, _dataset, _yes)
    option("--user", dest="customers", nargs="+", action="extend", required=True, metavar="ID", help="or an email")
    add(delete, _dataset, _yes)
    add(login, _login_actions)
    add(worker)
    return parser, commands.choices


def _path(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", help=PATH_HELP)


def _dataset(parser: Parser) -> None:
    parser.add_argument("dataset", metavar="NAME", help="the data set's name or id, as `tastemap list` shows them")


def _table_file(parser: Parser, required: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=required, metavar="FILE", help="ending in .csv, .xlsx or .parquet")


def _yes(parser: Parser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask, even on a terminal")


def _new_only(parser: Parser) -> None:
    parser.add_argument("--new-only", action="store_true", help="leave out what a customer has had")


def _audience_options(parser: Parser) -> None:
    option = parser.add_mutually_exclusive_group(required=True).add_argument
    option("--item", dest="products", nargs="+", action="extend", metavar="ID", help="the products of one campaign")
    option("--campaigns", type=Path, metavar="FILE", help="several campaigns, in columns campaign,item")
    option = parser.add_argument
    option("--size", type=_whole(1, 2**31 - 1), required=True, metavar="N", help="customers in each audience")
    option("--control", type=_whole(0, 50), default=0, metavar="PERCENT", help="mark so many, at random, to hold back")
    option("--seed", dest="control_seed", type=_seed, default=0, metavar="N", help="draws another control group")
    option("--within", metavar="GROUP", help="choose among this segment or saved group alone")
    option("--save", metavar="TITLE", help="keep the campaign, to see later how it did")
    option(
        "--from", dest="first_day", type=date.fromisoformat, metavar="YYYY-MM-DD", help="a saved campaign's first day"
    )
    _table_file(parser, required=False)


def _reading_options(parser: Parser) -> None:
    group = parser.add_argument_group("reading the files (what is left open is guessed)")
    for choice in fields(Choices):
        keywords = dict(choice.metadata)
        group.add_argument(keywords.pop("flag"), dest=choice.name, default=None, **keywords)


def _training_options(parser: Parser) -> None:
    _model_options(parser)("--seed", type=_seed, metavar="N", help="default: 0")


def _model_options(parser: Parser) -> Callable[..., Any]:
    option = parser.add_argument_group("training (a data set that is given by name has its own defaults)").add_argument
    option("--hidden", type=_whole(10, 1000), metavar="N", help="the classifier's units; default: 200")
    option("--dgn", choices=NETWORKS, help="which neighbour lists to make")
    option("--redraw", action="store_true", help=REDRAW_HELP)
    return option


def _login_actions(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    adding = actions.add_parser("add", help="add a login or change its password")
    adding.add_argument("--role", choices=("viewer", "editor"), help="default: the login's own; viewer for a new one")
    for action in (adding, actions.add_parser("remove", help="remove a login")):
        action.add_argument("name")
    actions.add_parser("list", help="list the logins")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return number


_seed = _whole(0, 2**31 - 1)


def _choices(args: Arguments) -> Choices:
    return Choices(**{choice.name: getattr(args, choice.name) for choice in fields(Choices)})


def _inputs(args: Arguments) -> list[Path]:
    """The files that the command was given to read."""
    from data.sources.databases import is_address

    given = (args.path, args.users, args.items, *map(vars(args).get, ("predict", "campaigns")))
    return [Path(each) for each in given if each and not is_address(str(each))]


def _trained(args: Arguments, *wanted: Callable[["Run"], Sequence[str]]) -> "Run":
    """The run of the given files and settings, once it has the `wanted` artifacts. Each lot frees its fits."""
    from data.store import Store
    from models import workflows
    from models.training.settings import CHOICES, Settings

    store = Store()
    given = {name: value for name in CHOICES if (value := vars(args).get(name)) is not None}
    if workflows.names_stored_data(args.path):
        version = workflows.stored_version(store, args.path, _choices(args))
        settings = workflows.dataset_settings(store, store.dataset_of(version).id, **given)
    else:
        version = _announced(workflows.import_files(store, args.path, _choices(args)))
        settings = Settings(**given)
    _note(*workflows.damage_warnings(store, store.dataset_of(version).id))
    run = workflows.open_run(store, version, settings, redraw=args.redraw)
    for lot in wanted:
        with _progress_bar() as report:
            workflows.train(store, run, lot(run), report)
    return run


def _forecast(args: Arguments, check: Callable[["Run"], object] = bool) -> "Run":
    """The run, once it has its forecast. `check` may refuse the data before anything is trained."""
    from models.analysis.customers import forecast_status
    from models.training import artifacts

    def first(run: "Run") -> Sequence[str]:
        check(run)
        return artifacts.FIRST

    run = _trained(args, first, lambda _: [artifacts.FORECAST])
    print(forecast_status.status(run).sentence, file=sys.stderr)
    return run


def _current_run(store: "Store", name: str) -> "Run":
    """Of a stored data set's current version. It need not be trained."""
    from models import workflows

    entry = store.dataset_named(name)
    _note(*workflows.damage_warnings(store, entry.id))
    return workflows.open_run(store, entry.current.key, workflows.dataset_settings(store, entry.id))


def _write(file: "OutputTable", run: "Run", **options: Any) -> None:
    from models.tables import files

    _note(*files.write_table(file, run, **options))
    print(f"Wrote {file.path}")


def _confirm(args: Arguments, question: str, *, refused: str) -> None:
    if sys.stdin.isatty() and not args.yes and input(f"{question} [y/N] ").strip().lower() not in ("y", "yes"):
        sys.exit(f"tastemap: {refused}")


def _note(*notes: str) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def _announced(imported: "Import") -> str:
    """The version's key alone, so that the data is not held twice while it trains."""
    if imported.message:
        print(imported.message, file=sys.stderr)
    return imported.version


@contextmanager
def _progress_bar() -> Iterator["Report"]:
    from tqdm import tqdm

    with tqdm(total=1.0, bar_format="{desc:32} {percentage:3.0f}% {bar} {elapsed}", delay=0.1) as bar:

        def show(step: "Step") -> None:
            bar.set_description_str(step.stage, refresh=False)
            bar.update(min(step.done, 1.0) - bar.n)

        yield show


if __name__ == "__main__":
    main()
