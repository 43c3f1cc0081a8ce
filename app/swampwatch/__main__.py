from swampwatch.cli import main

raise SystemExit(main())
