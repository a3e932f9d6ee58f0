"""One small project in each of Kiro, spec-kit and OpenSpec, all in order."""

from tests.auditors.specs.oven import trace_of

CRITERIA = ".kiro/specs/oven-timer/requirements.md"
KIRO_TASKS = ".kiro/specs/oven-timer/tasks.md"
DESIGN = ".kiro/specs/oven-timer/design.md"
KIRO = {
    CRITERIA: """\
# Requirements Document

### Requirement 1: Timer

**User Story:** As a cook, I want a timer.

#### Acceptance Criteria

1. WHEN the timer ends THEN the oven SHALL beep
2. WHEN the timer runs THEN the oven SHALL show the time left

### Requirement 2

#### Acceptance Criteria

1. WHEN the door opens THEN the oven SHALL pause
""",
    KIRO_TASKS: """\
- [x] 1. Build the timer in `src/timer.py`
  - _Requirements: 1.1, 1.2_
- [ ]* 1.1 Test it
  - _Requirements: 1.2_
- [ ] 2. Watch the door
  - _Requirements: 2.1_
""",
    "src/timer.py": """\
# Feature: oven-timer


def show(oven):
    # Validates: Requirements 1.2
    return oven.left
""",
}

SPEC = "specs/001-oven/spec.md"
TASKS = "specs/001-oven/tasks.md"
SPEC_KIT = {
    SPEC: "- **FR-001**: It MUST heat.\n- **FR-002**: It MUST cool down.\n",
    TASKS: "- [X] T001 [P] [US1] Add the heater in src/heater.py\n\n- [P] marks parallel work\n",
    "specs/002-lamp/spec.md": "- **FR-001**: It MUST shine.\n",
    "src/heater.py": "def cool(oven):\n    # Spares the fan (FR-002)\n    return oven.off()\n",
}

MAIN = "openspec/specs/oven/spec.md"
DELTA = "openspec/changes/louder/specs/oven/spec.md"
OPENSPEC = {
    MAIN: """\
## Requirements

### Requirement: Timer alarm
The oven SHALL beep.

#### Scenario: Time is up
- **WHEN** the timer ends
- **THEN** it beeps

### Requirement: Timer
The oven SHALL count down.
""",
    DELTA: "## MODIFIED Requirements\n\n### Requirement: Timer alarm\nIt SHALL beep twice.\n",
    "src/alarm.py": "# @spec oven/Timer alarm\ndef ring(oven):\n    return oven.sound()\n",
}


def edited(files, path, old, new):
    assert old in files[path]
    return {path: files[path].replace(old, new)}


def ids_in(files):
    return [each.id for each in trace_of(files).requirements]


def cited_in(files, path):
    """The requirements that a file refers to, as a command would name them."""
    trace = trace_of(files)
    found = (trace.get(each.key) for each in trace.references_in(path))
    return [each.name for each in found if each]


def verdicts(project, *args):
    findings = project.findings(*args)
    return [(each["rule"].partition("/")[2], each["subject"], each["fails"]) for each in findings]
