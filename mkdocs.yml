site_name: gym-matrixgames
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
exclude_docs: |
  *.py
  __pycache__/
extra_css:
  - api.css
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            extensions: [docs/doctest_blocks.py]
            preload_modules: [gym_matrixgames_agents]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            docstring_section_style: list
            filters: ["!^_"]
            line_length: 80
nav:
  - Start: index.md
  - Play: [environments.md, games.md, agents.md, own-agents.md]
  - Train: [training.md, own-algorithms.md]
  - Compare: [results.md, benchmark.md, people.md]
  - Teach: [teaching.md, reproduction.md]
  - Look up: [reference.md, api.md, learners.md, speed.md, architecture.md]
