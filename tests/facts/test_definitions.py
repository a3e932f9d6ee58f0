import pytest

from trueup.facts.definitions import Sort, definitions_in, sort_in


def test_definitions_are_told_from_uses():
    text = "LIMIT = 3\nclass Store:\n    def load(self):\n        rows = fetch_rows()\n"
    assert set(definitions_in("a.py", text)) == {"LIMIT", "LIMIT = 3", "Store", "load"}


@pytest.mark.parametrize(
    ("path", "text", "name", "sort"),
    [
        ("a.js", "class A {\n  loadRows(a, b) {\n", "loadRows", Sort.CODE),
        ("a.ts", "export const rowCache = new Map();\n", "rowCache", Sort.CODE),
        ("a.tsx", "export default function RowList() {\n", "RowList", Sort.CODE),
        ("a.go", "func (s *Store) LoadRows() {\n", "LoadRows", Sort.CODE),
        ("a.go", "const (\n\tMaxRows = 3\n)\n", "MaxRows", Sort.CODE),
        ("a.rs", "pub(crate) const MAX_ROWS: u8 = 3;\n", "MAX_ROWS", Sort.CODE),
        ("A.java", "  private static final int MAX_ROWS = 3;\n", "MAX_ROWS", Sort.CODE),
        ("a.kt", "fun String.toRow(): Row {\n", "toRow", Sort.CODE),
        ("a.php", "  public function loadRows() {\n", "loadRows", Sort.CODE),
        ("a.rb", "  def self.load_rows\n", "load_rows", Sort.CODE),
        ("A.cs", "  public int RowCount { get; }\n", "RowCount", Sort.CODE),
        ("a.ts", "  maxRows: z.number(),\n", "maxRows", Sort.KEY),
        ("a.py", "class A(BaseModel):\n    max_rows: int\n", "max_rows", Sort.KEY),
        ("a.go", '\tMax int `yaml:"max_rows"`\n', "max_rows", Sort.KEY),
        ("a.prisma", "model CartItem {\n  unitPrice Int\n}\n", "unitPrice", Sort.KEY),
        ("a.yaml", "db:\n  pool_size: 3\n", "pool_size", Sort.KEY),
        ("a.ts", "connect(process.env.SHOP_DB);\n", "SHOP_DB", Sort.VARIABLE),
        ("a.rs", 'let a = env::var("SHOP_DB");\n', "SHOP_DB", Sort.VARIABLE),
        ("a.rb", 'a = ENV.fetch("SHOP_DB")\n', "SHOP_DB", Sort.VARIABLE),
        ("A.cs", 'Use(Environment.GetEnvironmentVariable("SHOP_DB"));\n', "SHOP_DB", Sort.VARIABLE),
        (".env.example", "SHOP_DB=\n", "SHOP_DB", Sort.VARIABLE),
        ("a.js", "cli.option('-n, --dry-run', 'Preview')\n", "--dry-run", Sort.FLAG),
        ("a.go", 'cmd.Flags().BoolVar(&dry, "dry-run", false, "")\n', "--dry-run", Sort.FLAG),
        ("a.rs", "    #[arg(long)]\n    dry_run: bool,\n", "--dry-run", Sort.FLAG),
        ("a.sh", "case $1 in\n  -n|--dry-run) dry=1;;\n", "--dry-run", Sort.FLAG),
        ("a.py", "@app.command()\ndef sync_all():\n", "$ sync-all", Sort.SUBCOMMAND),
        ("a.go", '&cobra.Command{\n\tUse:   "sync [dir]",\n', "$ sync", Sort.SUBCOMMAND),
        ("a.py", "def run(\n    retries: int = 3,\n", "retries = 3", Sort.VALUE),
    ],
)
def test_each_way_to_define_a_name(path, text, name, sort):
    assert definitions_in(path, text)[name].sort is sort_in(path, text, name) is sort


def test_a_flag_that_is_passed_to_another_program_is_not_defined():
    assert sort_in("a.py", 'run(["git", "push", "--dry-run"])\n', "--dry-run") is None
