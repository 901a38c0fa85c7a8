"""What leaves the dashboard: sheets, the HTML report and slides."""
