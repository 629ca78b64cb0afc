load_from:
  - python_module:
      module_name: nightaudit.definitions
      location_name: nightaudit
