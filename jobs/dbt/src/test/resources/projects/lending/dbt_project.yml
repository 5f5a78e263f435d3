name: lending
profile: lending
on-run-start: "{{ audit_schema() }}"
on-run-end: "{% for schema in schemas %}grant select on {{ schema }}.* to reader{% endfor %}"
