# The manual as a site: pip install -e '.[docs]', then mkdocs serve.
site_name: mekatwin
site_description: MEKA's multi-label classifiers, as the Java originals and as a native twin
strict: true
use_directory_urls: false # So that the links also work from a folder, without a server.

nav:
  - index.md
  - install.md
  - coming-from.md
  - glossary.md
  - Using it:
      - data.md
      - native.md
      - bridge.md
      - stacks.md
      - measures.md
      - MEKA's command line: meka-command.md
      - experiments.md
      - study.md
      - Splits: splits.md
      - Tuning: tuning.md
      - cluster.md
      - run-folder.md
      - report.md
      - choosing.md
      - testing-a-port.md
  - Methods:
      - classifiers.md
      - methods/chains.md
      - methods/labelsets.md
      - methods/meta.md
      - methods/thresholds.md
  - Learners:
      - learners/j48.md
      - learners/trees.md
      - learners/svm.md
      - learners/probabilistic.md
      - learners/neighbours.md
  - Results:
      - reproduction.md
      - readings.md
      - sequel.md
      - parity.md
      - speed.md
      - memory.md
      - few-shot.md
  - Developing it:
      - architecture.md
      - extending.md
  - API reference:
      - api/mekatwin.md
      - api/native.md
      - api/bridge.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # It would come from the network.
  features: [navigation.sections, navigation.footer, content.code.copy, toc.follow]

extra_css: [site.css]

hooks: [scripts/site_links.py]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 2

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [suite]
          options:
            extensions: [scripts/api_reference.py]
            docstring_style: numpy
            docstring_section_style: list
            filters: public
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            line_length: 88
            show_source: false
            show_root_toc_entry: false
            show_root_members_full_path: true
            show_symbol_type_heading: true
            show_if_no_docstring: true
            group_by_category: false
